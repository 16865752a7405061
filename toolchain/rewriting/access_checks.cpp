// Each access has a slot in the hook area with a range of addresses that it may use unasked. The runtime
// is called when it leaves that range, and gives it a new one.
#include "toolchain/rewriting/access_checks.hpp"

#include <map>
#include <set>

#include "toolchain/rewriting/atomic_lines.hpp"
#include "toolchain/rewriting/library_buffers.hpp"
#include "toolchain/rewriting/polling_loads.hpp"

namespace mpisim::rewriting {
namespace {

using processor::Flow;
using processor::MemoryOperand;

class AccessChecker {
 public:
  AccessChecker(const Listing& listing, Edits& edits) : listing_(listing), edits_(edits) {
    // Other files start elsewhere, so that few of their instructions share a slot with this one's.
    nextNumbers_.fill(listing.statements.size() * 1021);
  }

  void run() {
    for (std::size_t i = 0; i < listing_.statements.size(); ++i) {
      const Statement& statement = listing_.statements[i];
      if (statement.kind != Statement::Kind::Instruction) {
        if (statement.kind != Statement::Kind::Label || listing_.isReached(statement.text)) checked_.clear();
        continue;
      }
      for (MemoryOperand& operand : processor::memoryOperands(listing_, i)) {
        operand.isHot = listing_.compilation.optimised && listing_.functions[statement.function].hasLoop &&
                        operand.place == MemoryOperand::Place::Pointer;
        checkOperand(i, operand);
      }
      if (statement.instruction.flow == Flow::Call) checked_.clear();
      checkArguments(i);
    }
  }

 private:
  using Variable = std::tuple<std::size_t, std::string_view, unsigned, bool>;

  void checkOperand(std::size_t index, const MemoryOperand& operand) {
    const Statement& statement = listing_.statements[index];
    const bool inFrame = operand.place == MemoryOperand::Place::Frame;
    if (inFrame && !surroundings(index).frameEscapes) return;
    const auto* size = std::find(AccessCode::kSizes.begin(), AccessCode::kSizes.end(), operand.size);
    AccessCode code{.sizeIndex = static_cast<unsigned>(size - AccessCode::kSizes.begin()),
                    .writes = operand.writes,
                    .inFrame = inFrame,
                    .lanes = operand.lanes};
    if (listing_.compilation.optimised && !operand.writes) judgeLoad(index, operand, code);
    code.atomic = operand.atomic;
    // Unoptimised code passes the operands of an atomic operation through its frame.
    code.declaredAtomic =
        (!inFrame || listing_.compilation.optimised) && atomics_.includes(statement.text, operand);
    code.mayPoll =
        !operand.writes && operand.size <= sizeof(Address) && polls_.includes(index, operand.address);
    if (inFrame && !listing_.compilation.optimised && operand.displacement == 0) {
      // Unoptimised code goes back to its variables all the time.
      const Variable variable{statement.function, operand.address, operand.size, operand.writes};
      if (!checked_.insert(variable).second) return;
      const auto [known, isNew] = numbers_.try_emplace(variable);
      if (isNew) known->second = takeNumber(code);
      code.number = known->second;
    } else {
      code.number = takeNumber(code);
    }
    edits_.insertBefore(
        statement, processor::checkAccess(operand, code, listing_.flagsInUse(index), surroundings(index)));
  }

  // A compiler loads more than it is asked to only where that cannot fault, as with a variable, and then
  // selects or shuffles what it needs, or keeps the value for a loop.
  void judgeLoad(std::size_t index, const MemoryOperand& operand, AccessCode& code) const {
    constexpr std::size_t farthestLook = 100;
    bool selected = false;
    bool shuffled = false;
    bool usedAtOnce = operand.isCompared;
    for (std::size_t i = index; i < std::min(index + farthestLook, listing_.statements.size()); ++i) {
      const Statement& statement = listing_.statements[i];
      if (statement.kind == Statement::Kind::Label && listing_.isReached(statement.text)) break;
      if (statement.kind != Statement::Kind::Instruction) continue;
      const Flow flow = statement.instruction.flow;
      usedAtOnce |= flow == Flow::Call || flow == Flow::Leave;
      if (flow != Flow::Next) break;
      selected |= processor::selects(statement.text, surroundings(i));
      shuffled |= processor::shuffles(statement.text);
    }
    const bool variable = operand.place != MemoryOperand::Place::Pointer;
    const bool vector = operand.isVector;
    Certainty certainty = selected || (variable && !usedAtOnce) ? Certainty::Likely : Certainty::Sure;
    if (selected && (variable || vector)) certainty = Certainty::Doubtful;
    code.certainty = static_cast<unsigned>(certainty);
    code.mayBeWider = vector && (shuffled || variable);
  }

  void checkArguments(std::size_t index) {
    const Statement& statement = listing_.statements[index];
    const processor::Instruction& instruction = statement.instruction;
    const bool toLibrary =
        instruction.flow == Flow::Call && listing_.find(instruction.target) == Listing::none;
    if (toLibrary && polls_.includesCall(index))
      edits_.insertBefore(statement,
                          processor::checkArgument({.extent = ArgumentCode::MayPoll}, surroundings(index)));
    for (const ArgumentCode code :
         toLibrary ? libraryBuffers(instruction.target) : processor::repeatedOperands(statement.text)) {
      if (code.followsCall()) {
        edits_.insertBefore(statement, processor::checkArgument({.extent = ArgumentCode::KeepArguments},
                                                                surroundings(index)));
        edits_.insertAfter(statement, processor::checkArgument(code, surroundings(index)));
      } else {
        edits_.insertBefore(statement, processor::checkArgument(code, surroundings(index)));
      }
    }
  }

  unsigned takeNumber(AccessCode code) {
    return nextNumbers_.at(code.slot() / AccessCode::kSlotsPerShape)++ % AccessCode::kSlotsPerShape;
  }

  const processor::Surroundings& surroundings(std::size_t index) const {
    return listing_.surroundingsOf(index);
  }

  const Listing& listing_;
  Edits& edits_;
  const PollingLoads polls_{listing_};
  const AtomicLines atomics_{listing_.assembly, listing_.compilation.includeFolders};
  std::array<std::size_t, AccessCode::kSlots / AccessCode::kSlotsPerShape> nextNumbers_{};
  std::map<Variable, unsigned> numbers_;
  std::set<Variable> checked_;  // since the last call, or place that a jump reaches
};

}  // namespace

void checkAccesses(const Listing& listing, Edits& edits) { AccessChecker(listing, edits).run(); }

}  // namespace mpisim::rewriting
