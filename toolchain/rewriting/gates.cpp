#include "toolchain/rewriting/gates.hpp"

#include "toolchain/rewriting/lines.hpp"
#include "toolchain/rewriting/renamed_copy.hpp"

namespace mpisim::rewriting {
namespace {

std::string gateLabel(std::string_view role, std::size_t index) {
  return ".Lmpisim_" + std::string(role) + std::to_string(index);
}

// The last statement of the loop before which the flags are of no use, or Listing::none. A gate that can keep
// them, at a price, stays in the loop's last block.
std::size_t placeOfGate(const Listing& listing, std::size_t head, std::size_t branch) {
  if (!listing.flagsInUse(branch)) return branch;
  for (std::size_t i = branch; i > head; --i) {
    const Statement& statement = listing.statements[i];
    if (statement.kind == Statement::Kind::SectionChange) break;
    if (processor::gatesKeepFlags && statement.kind == Statement::Kind::Label &&
        listing.isReached(statement.text))
      break;
    if (statement.instruction.flags == processor::Flags::Clobbers) return i;
  }
  return processor::gatesKeepFlags ? branch : Listing::none;
}

// A sample holds addresses in libraries, so it must also end before one is unloaded.
bool endsSample(std::string_view function) {
  return startsWithAny(function, {"MPI_", "PMPI_", "mpi_", "pmpi_", "__mpi_", "mpisim_"}) ||
         function == "dlclose";
}

}  // namespace

Gates::Gates(const Listing& listing, Copy copy, Edits& edits)
    : listing_(listing), copy_(copy), edits_(edits) {
  for (std::size_t i = 0; i < listing.statements.size(); ++i) {
    const Statement& statement = listing.statements[i];
    const processor::Flow flow = statement.instruction.flow;
    if ((flow != processor::Flow::Branch && flow != processor::Flow::Jump) || !isUsable(i)) continue;
    if (!listing.closesLoop(i)) continue;
    const std::size_t head = listing.find(statement.instruction.target);
    if (const std::size_t place = placeOfGate(listing, head, i); place != Listing::none)
      gates_.try_emplace(place, Gate{i});
  }
}

bool Gates::isUsable(std::size_t index) const {
  return !listing_.hasOtherSyntax() && listing_.functions[listing_.statements[index].function].copyable;
}

bool Gates::open(std::size_t index, Count count) {
  const auto gate = gates_.find(index);
  if (gate == gates_.end()) return false;
  gate->second.count = count;
  const std::size_t limit =
      copy_ == Copy::Plain ? offsetof(HookArea, plainLimit) : offsetof(HookArea, watchedLimit);
  edits_.insertBefore(listing_.statements[index],
                      processor::jumpAtLimit(limit, count.inAccumulator, listing_.flagsInUse(index),
                                             gateLabel("gate", index), listing_.surroundingsOf(index)) +
                          gateLabel("past", index) + ":\n");
  return true;
}

void Gates::addDebt(std::size_t branch, std::int64_t more) {
  auto gate = gates_.upper_bound(branch);
  if (gate != gates_.begin() && (--gate)->second.branch == branch) gate->second.count->debt += more;
}

void Gates::passCall(std::size_t index) {
  const Statement& call = listing_.statements[index];
  const std::string_view function = call.instruction.target;
  if (!isUsable(index) || !endsSample(function) || listing_.find(function) != Listing::none) return;
  const std::string label = gateLabel("call", index);
  edits_.insertBefore(call, copy_ == Copy::Plain
                                ? label + ":\n"
                                : processor::leaveSample(label, listing_.surroundingsOf(index)));
}

std::string Gates::detour(std::size_t index, const Count& count) const {
  const processor::Surroundings& around = listing_.surroundingsOf(index);
  const std::string plain = gateLabel("plain", index);
  const std::string watched = gateLabel("watched", index);
  std::string code = gateLabel("gate", index) + ":\n";
  if (!count.inMemory) code += processor::storeAccumulator(around);
  code += processor::addConstant(count.debt, false, around) + processor::callGate(around);
  code += copy_ == Copy::Plain ? processor::jumpIfWatching(HookArea::Accesses, renamed(watched)) + plain
                               : processor::jumpUnlessWatching(plain) + watched;
  code += ":\n" + processor::addConstant(-count.debt, false, around);
  if (count.inAccumulator) code += processor::loadAccumulator(around);
  return code + processor::jump(gateLabel("past", index));
}

// After the loop's branch, the frame is described as it is at the gate.
void Gates::finish() {
  for (const auto& [index, gate] : gates_) {
    if (!gate.count) continue;
    const Statement& branch = listing_.statements[gate.branch];
    const std::string over = gateLabel("over", index);
    const bool fallsThrough = branch.instruction.flow == processor::Flow::Branch;
    edits_.insertAfter(
        branch, (fallsThrough ? processor::jump(over) : "") + detour(index, *gate.count) + over + ":\n");
  }
}

}  // namespace mpisim::rewriting
