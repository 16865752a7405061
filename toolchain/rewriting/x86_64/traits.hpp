#pragma once

#include <string_view>

namespace mpisim::rewriting::processor {

inline constexpr std::string_view commentMark = "#";
inline constexpr bool gatesKeepFlags = false;

// Each instruction says all that there is to know about it.
struct Annotation {};

// What inserted code may take for granted in one function.
struct Surroundings {
  // Takes in each line of the function, without its indentation.
  void observe(std::string_view text);
  // Whether a register is free to hold the counter from one call to the next.
  bool hasAccumulator() const;
  bool usesRedZone() const { return !calls && deepestOffset > 0; }
  Surroundings ofNextFunction() const { return {sharedLibrary, otherSyntax}; }

  bool sharedLibrary = false;
  bool otherSyntax = false;
  bool scratchInUse = false;
  bool vectorInUse = false;
  bool spareVectorInUse = false;
  bool wideVectors = false;
  bool extendedState = false;  // any register that not every processor has
  bool unwindsByStackPointer = false;
  bool checksAccesses = false;  // which takes the scratch register
  bool calls = false;
  bool callsForeignCode = false;
  bool hasFramePointer = false;
  bool lowersStack = false;
  bool addressesStack = false;
  bool frameEscapes = false;  // it takes the address of a variable
  int deepestOffset = 0;      // below the stack or frame pointer
};

}  // namespace mpisim::rewriting::processor
