// A thread that never calls anything still gives way, at intervals of its count of instructions.
#include <cerrno>

#include "mpi_shim/threads/scheduler.hpp"
#include "mpi_shim/watch/hooks.hpp"
#include "simcore/ranks/metering.hpp"
#include "simcore/ranks/thread_stacks.hpp"

namespace mpisim::threads {
namespace {

// It changes if the loop moves on, unless that shows only further away.
std::uint64_t printOfLoop(const hooks::Arguments& state, Address site) {
  constexpr std::size_t kNearestBytes = 256;
  const auto first = reinterpret_cast<Address>(state.onStack);
  const Range variables{first, first + std::min(kNearestBytes, this_rank::runningStack().end - first)};
  const Fingerprint registers = Fingerprint::of(std::as_bytes(std::span(state.inRegisters)))
                                    .add(Fingerprint::of(std::as_bytes(state.temporaries)));
  return Fingerprint::of(variables.bytes()).add(registers).add(state.result).add(site).low;
}

void endSlice(const hooks::Arguments& state, Address site) {
  // The callback of an MPI call may be using an answer that the next wait would end.
  if (!hasCompany() || metering.isSampling() || scheduler().callOf(currentId()) != nullptr) return;
  Context& self = scheduler().current();
  const std::uint64_t print = printOfLoop(state, site);
  self.spins = std::exchange(self.lastSlice, print) == print;
  const int error = errno;
  step({self.spins ? Step::Kind::Yield : Step::Kind::Slice, nullptr, {"a loop", site}});
  errno = error;
}

[[gnu::constructor]] void installSliceHandler() { hooks::onLoopInterrupted = endSlice; }

}  // namespace
}  // namespace mpisim::threads
