// All that rewriting needs to know about a processor and its assembly language. A folder for each implements
// it, and has its types and constants in traits.hpp.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "simcore/base/hook_area.hpp"
#include "simcore/base/library_code.hpp"
#include "support/processor.hpp"
#include "toolchain/rewriting/library_costs.hpp"
#include "toolchain/rewriting/rewrite.hpp"
#include MPISIM_FOR_PROCESSOR(toolchain/rewriting, traits.hpp)

namespace mpisim::rewriting {
class Edits;
struct Listing;
}  // namespace mpisim::rewriting

namespace mpisim::rewriting::processor {

// The compiler's output in the form that the rest expects: comments start a line with `#`, and nothing in it
// relies on the distances between instructions.
std::string prepared(std::string_view assembly);
// Makes the rewritten text fit for the assembler.
std::string finished(std::string_view text);

enum class Flow : std::uint8_t {
  Next,
  Branch,  // to the target, or on to the next instruction
  Jump,
  Call,
  Leave,   // returns or traps
  Repeat,  // one instruction that copies or fills a whole block of memory
  Helper,  // a call of the compiler's own that stands for one instruction
  Prefix,  // part of the next instruction
};

inline bool goesStraightOn(Flow flow) {
  return flow == Flow::Next || flow == Flow::Repeat || flow == Flow::Helper;
}

// What happens to the condition flags. `Clobbers` means that their old value is of no further use.
enum class Flags : std::uint8_t { Keeps, Reads, Clobbers };

struct Instruction {
  Flow flow = Flow::Next;
  Flags flags = Flags::Keeps;
  // Empty for an indirect call or jump.
  std::string_view target;
};

Instruction decode(std::string_view text);

// Adds to the statements what only their whole function tells.
void annotate(Listing& listing);

bool namesStackPointer(std::string_view text);
bool takesStack(std::string_view text);
// Inserts code that gives unset variables the runtime's fill.
void fillFrames(const Listing& listing, Edits& edits);

struct MemoryOperand {
  enum class Place : std::uint8_t { Pointer, Frame, Global };

  std::string_view address;
  unsigned size = 1;  // one of AccessCode::kSizes
  bool writes = false;
  Place place = Place::Pointer;
  unsigned displacement = 0;  // from the address, for a later piece of an access
  std::uint8_t lanes = 0;     // as in AccessCode
  bool isVector = false;
  bool isCompared = false;      // by this instruction, or the first to use what it loads
  bool atomic = false;          // it reads and writes in one step
  bool declaredAtomic = false;  // only an atomic operation whose order may show gives this instruction
  bool isHot = false;           // it is worth longer code
};

std::vector<MemoryOperand> memoryOperands(const Listing& listing, std::size_t index);
// Of a Flow::Repeat instruction.
std::vector<ArgumentCode> repeatedOperands(std::string_view text);
// Whether the instruction chooses between values without a branch.
bool selects(std::string_view text, const Surroundings& around);
// Whether it moves elements within or between vectors.
bool shuffles(std::string_view text);

// The registers and variables whose values depend on one load.
class Dependents {
 public:
  explicit Dependents(std::string_view address) : holders_{address} {}

  // Takes in the load, and then each instruction that is executed after it.
  void follow(std::string_view text);
  // Whether the branch that was just taken in goes by them.
  bool decideBranch() const { return decideBranch_; }
  bool includeResult() const;

 private:
  std::vector<std::string_view> holders_;
  bool flags_ = false;
  bool decideBranch_ = false;
  bool first_ = true;
};

// Jumps if the runtime watches at least that much. May change the flags.
std::string jumpIfWatching(HookArea::Watching least, const std::string& target);
// These return lines that go right before the instruction, and disturb nothing.
std::string checkAccess(const MemoryOperand& operand, AccessCode access, bool flagsInUse,
                        const Surroundings& around);
std::string checkArgument(ArgumentCode argument, const Surroundings& around);

// What an instruction does in a core.
std::vector<MicroOperation> microOperations(const Listing& listing, std::size_t index);
// Of a call that costs that many instructions.
MicroOperation libraryOperation(int instructions, bool isMath);
// Adds the block that has that label to the trace, if one is being taken. Disturbs nothing.
std::string traceBlock(const std::string& label, bool flagsInUse, const Surroundings& around);

// These change the flags, unless `gatesKeepFlags`. The first jumps if the counter has reached that member of
// the hook area.
std::string jumpAtLimit(std::size_t limit, bool inAccumulator, bool flagsInUse, const std::string& target,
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
