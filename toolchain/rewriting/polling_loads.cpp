#include "toolchain/rewriting/polling_loads.hpp"

#include <algorithm>

namespace mpisim::rewriting {
namespace {

// In statements. Loops that wait are short, and the limits keep the work linear.
constexpr std::size_t kFarthestUse = 24;
constexpr std::size_t kLongestLoop = 2000;

}  // namespace

PollingLoads::PollingLoads(const Listing& listing)
    : listing_(listing), loopEnds_(listing.statements.size()), inWaitingLoop_(listing.statements.size()) {
  for (std::size_t end = 0; end < listing.statements.size(); ++end) {
    const Loop loop{targetOf(end), end};
    if (loop.head > end || end - loop.head > kLongestLoop) continue;
    const bool waits = onlyCalls(loop, {"in_sync", "in_flush", "probe"});
    for (std::size_t i = loop.head; i <= end; ++i) {
      if (loopEnds_[i] == 0) loopEnds_[i] = end;
      if (waits) inWaitingLoop_[i] = true;
    }
  }
}

bool PollingLoads::onlyCalls(const Loop& loop, Names names) const {
  bool calls = false;
  for (std::size_t i = loop.head; i < loop.end; ++i) {
    const Statement& statement = listing_.statements[i];
    if (statement.instruction.flow != processor::Flow::Call || !listing_.mayCallMpi(statement)) continue;
    if (!containsAny(statement.instruction.target, names)) return false;
    calls = true;
  }
  return calls;
}

std::size_t PollingLoads::targetOf(std::size_t index) const {
  const Statement& statement = listing_.statements[index];
  const processor::Flow flow = statement.instruction.flow;
  if (flow != processor::Flow::Branch && flow != processor::Flow::Jump) return Listing::none;
  const std::size_t target = listing_.find(statement.instruction.target);
  const bool stays = target != Listing::none && listing_.statements[target].function == statement.function;
  return stays ? target : Listing::none;
}

std::size_t PollingLoads::instructionFrom(std::size_t index) const {
  for (std::size_t looked = 0; looked < kFarthestUse && index < listing_.statements.size(); ++looked) {
    const Statement& statement = listing_.statements[index];
    const bool jumps = statement.instruction.flow == processor::Flow::Jump;
    if (statement.kind == Statement::Kind::Instruction && !jumps) return index;
    index = jumps ? targetOf(index) : index + 1;
  }
  return Listing::none;
}

std::size_t PollingLoads::firstFrom(std::size_t index, processor::Flow flow) const {
  for (std::size_t looked = 0; looked < kFarthestUse; ++looked, ++index) {
    index = instructionFrom(index);
    if (index == Listing::none) break;
    const processor::Flow found = listing_.statements[index].instruction.flow;
    if (found == flow) return index;
    if (found == processor::Flow::Branch || found == processor::Flow::Leave) break;
  }
  return Listing::none;
}

bool PollingLoads::endsLoop(std::size_t branch) const {
  if (branch == Listing::none || loopEnds_[branch] == 0) return false;
  const std::size_t end = loopEnds_[branch];
  const auto leaves = [&](std::size_t from) {
    const std::size_t next = instructionFrom(from);
    const std::size_t call = firstFrom(from, processor::Flow::Call);
    const bool fails = call != Listing::none &&
                       containsAny(listing_.statements[call].instruction.target, {"assert_fail", "bort"});
    return next != Listing::none && next > end && !fails;
  };
  return targetOf(branch) < branch || leaves(targetOf(branch)) || leaves(branch + 1);
}

// Optimisers copy a loop's test in front of it.
bool PollingLoads::guardsLoop(std::size_t branch) const {
  return listing_.compilation.optimised &&
         std::ranges::any_of(std::array{targetOf(branch), branch + 1}, [&](std::size_t from) {
           const std::size_t next = firstFrom(from, processor::Flow::Branch);
           return next != Listing::none && loopEnds_[next] != loopEnds_[branch] && endsLoop(next);
         });
}

bool PollingLoads::includesCall(std::size_t index) const {
  const std::string_view called = listing_.statements[index].instruction.target;
  const std::size_t end = loopEnds_[index];
  return end != 0 && containsAny(called, {"MPI_Get", "mpi_get", "etch_and_op"}) &&
         !containsAny(called, {"_address", "_count"}) &&
         onlyCalls({targetOf(end), end}, {called, "in_sync", "in_flush", "in_lock", "in_unlock", "probe"}) &&
         !onlyCalls({targetOf(end), end}, {called});
}

bool PollingLoads::includes(std::size_t index, std::string_view address) const {
  if (inWaitingLoop_[index]) return true;
  processor::Dependents dependents(address);
  for (std::size_t looked = 0; looked < kFarthestUse && index != Listing::none; ++looked) {
    const Statement& statement = listing_.statements[index];
    dependents.follow(statement.text);
    if (statement.instruction.flow == processor::Flow::Leave) return dependents.includeResult();
    if (statement.instruction.flow == processor::Flow::Branch && dependents.decideBranch())
      return endsLoop(index) || guardsLoop(index);
    index = instructionFrom(index + 1);
  }
  return false;
}

}  // namespace mpisim::rewriting
