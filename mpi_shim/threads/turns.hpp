// Whose turn is next. The current thread has said what it does next, or what it waits for. The answer is a
// thread that is ready, or one that waits in MPI and is to ask the port on behalf of all.
#pragma once

#include "mpi_shim/threads/scheduler.hpp"

namespace mpisim::threads {

// Under `run`.
ThreadId nextTimed(Scheduler& scheduler);
// From now on, the rank's clock moves only as nextTimed says.
void beginSharingClock();

// Under `check` and its replays.
ThreadId nextExplored(Scheduler& scheduler);
// Which of the threads that wait for one object gets a single wake-up.
ThreadId pickWaiter(std::span<const ThreadId> waiters);
// Whether the order of this MPI call among those of other threads cannot show.
bool isLocalCall(std::string_view call);
// One of OpenMP's, with other threads.
bool isInTeam(const Context& thread);

// Simulated time, about as on Linux with a thread for each core.
namespace cost {

constexpr Seconds kStep = 15e-9;
constexpr Seconds kYield = 100e-9;
constexpr Seconds kStartOfThread = 20e-6;

// OpenMP's threads spin for a while, and those of libc sleep in the kernel.
constexpr Seconds ofWaking(Wait::For what) {
  using enum Wait::For;
  if (what == Mpi || what == Time) return 0;
  if (what == Lock || what == Turn || what == Tasks) return 100e-9;
  return what == Barrier || what == Team ? 500e-9 : 3e-6;
}

}  // namespace cost
}  // namespace mpisim::threads
