#pragma once

#include <cstdint>
#include <string_view>

namespace mpisim::rewriting::processor {

inline constexpr std::string_view commentMark = "//";
inline constexpr bool gatesKeepFlags = true;

// What the instructions that lead to a load or store tell about its address.
struct Annotation {
  enum class Memory : std::uint8_t {
    Unknown,
    Variable,  // a fixed place in a global or local variable
    Constant,  // of the compiler or the loader
    Save,      // where the function keeps its caller's registers
    Restore,
  };

  Memory memory = Memory::Unknown;
};

// What inserted code may take for granted in one function.
struct Surroundings {
  // Takes in each line of the function, without its indentation.
  void observe(std::string_view text);
  // Whether a register is free to hold the counter from one call to the next.
  bool hasAccumulator() const { return !checksAccesses; }
  Surroundings ofNextFunction() const { return {sharedLibrary}; }

  static constexpr bool otherSyntax = false;

  bool sharedLibrary = false;
  bool checksAccesses = false;  // which takes both reserved registers
  bool scalableVectors = false;
  bool comparesLanes = false;  // of such vectors
  bool hasFramePointer = false;
  bool frameEscapes = false;         // it takes the address of a variable
  std::uint64_t savedRegisters = 0;  // a bit for each Register::index
};

}  // namespace mpisim::rewriting::processor
