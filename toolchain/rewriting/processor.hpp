// All that rewriting needs to know about a processor and its assembly language.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "simcore/base/hook_area.hpp"
#include "simcore/base/library_code.hpp"
#include "toolchain/rewriting/library_costs.hpp"

namespace mpisim::rewriting {
class Edits;
struct Listing;
}  // namespace mpisim::rewriting

namespace mpisim::rewriting::processor {

// False if the machine that mpisim was built for is not the one described here.
#if defined(__x86_64__)
inline constexpr bool supported = true;
#else
inline constexpr bool supported = false;
#endif

// Has GCC leave the best register for the counter alone. Clang has no such option.
inline constexpr const char* reserveRegister = "-ffixed-r11";

enum class Flow : std::uint8_t {
  Next,
  Branch,  // to the target, or on to the next instruction
  Jump,
  Call,
  Leave,   // returns or traps
  Repeat,  // one instruction that copies or fills a whole block of memory
  Prefix,  // part of the next instruction
};

// What happens to the condition flags. `Clobbers` means that their old value is of no further use.
enum class Flags : std::uint8_t { Keeps, Reads, Clobbers };

struct Instruction {
  Flow flow = Flow::Next;
  Flags flags = Flags::Keeps;
  // Empty for an indirect call or jump.
  std::string_view target;
};

Instruction decode(std::string_view text);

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

bool takesStack(std::string_view text);
// Inserts code that gives unset variables the runtime's fill.
void fillFrames(const Listing& listing, Edits& edits);

struct MemoryOperand {
  enum class Place : std::uint8_t { Pointer, Frame, Global };

  std::string_view address;
  unsigned size = 1;  // one of AccessCode::kSizes
  bool writes = false;
  Place place = Place::Pointer;
  bool isHot = false;  // it is worth longer code
};

std::vector<MemoryOperand> memoryOperands(std::string_view text, const Surroundings& around);
// Of a Flow::Repeat instruction.
std::vector<ArgumentCode> repeatedOperands(std::string_view text);
// Whether the instruction chooses between values without a branch.
bool selects(std::string_view text);
// Whether it moves elements within or between vectors.
bool shuffles(std::string_view text);
bool compares(std::string_view text);
bool isAtomicUpdate(std::string_view text);

// The registers and variables whose values depend on one load.
class Dependents {
 public:
  explicit Dependents(std::string_view address) : holders_{address} {}

  // Takes in the load, and then each instruction that is executed after it.
  void follow(std::string_view text);
  bool includeFlags() const { return flags_; }
  bool includeResult() const;

 private:
  std::vector<std::string_view> holders_;
  bool flags_ = false;
  bool first_ = true;
};

// Jumps if the runtime watches at least that much. Changes the flags.
std::string jumpIfWatching(HookArea::Watching least, const std::string& target);
// These return lines that go right before the instruction, and disturb nothing.
std::string checkAccess(const MemoryOperand& operand, AccessCode access, bool flagsInUse,
                        const Surroundings& around);
std::string checkArgument(ArgumentCode argument, const Surroundings& around);

// What an instruction does in a core. `frame` tells one function's slots from another's.
std::vector<MicroOperation> microOperations(std::string_view text, const Surroundings& around,
                                            std::size_t frame);
// Of a call that costs that many instructions.
MicroOperation libraryOperation(int instructions, bool isMath);
// Adds the block that has that label to the trace, if one is being taken. Disturbs nothing.
std::string traceBlock(const std::string& label, bool flagsInUse, const Surroundings& around);

// These change the flags. The first jumps if the counter has reached that member of the hook area.
std::string jumpAtLimit(std::size_t limit, bool inAccumulator, const std::string& target,
                        const Surroundings& around);
std::string jumpUnlessWatching(const std::string& target);
std::string jump(const std::string& target);
std::string callGate(const Surroundings& around);
// Under the model, it ends the sample and jumps.
std::string leaveSample(const std::string& target, const Surroundings& around);
// Right before the call, or after it for a term.
std::string tellLibraryCall(LibraryCode call, const Surroundings& around);

// Lines that keep a short loop within one cache line. Inserted code would else push many across two.
std::string alignLoop(std::size_t instructions);

// A branch to `target` that is taken exactly when `branch` is not.
std::string oppositeBranch(std::string_view branch, const std::string& target);

// These return lines that work on the accumulator and disturb nothing else.
std::string loadAccumulator(const Surroundings& around);
std::string addToAccumulator(std::int64_t amount, const Surroundings& around);
std::string storeAccumulator(const Surroundings& around);

// These return lines that add to the counter and disturb nothing else.
std::string addConstant(std::int64_t amount, bool flagsInUse, const Surroundings& around);
// Goes right before the call, or right after it for Size::Result.
std::string addSize(const LibraryCost& cost, const Surroundings& around);
// Goes right before a Flow::Repeat instruction.
std::string addRepeats(std::string_view text, bool flagsInUse, const Surroundings& around);

}  // namespace mpisim::rewriting::processor
