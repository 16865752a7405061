// A thread that waits in MPI holds up only itself. The rank makes one wait in the port for all such threads.
#pragma once

#include "mpi_shim/threads/scheduler.hpp"

namespace mpisim::threads {

// On the stack of the thread that waits.
struct MpiWait {
  const Await& awaited;
  std::span<const Completion> answer;
};

struct MpiNews {
  // Its wait is over. It must run next, as its answer lasts only until the rank next waits.
  Context* answered = nullptr;
  bool timedOut = false;
};

// For a current thread that waits in MPI. Both may return after a part of some thread's wait.
// Only `run` can limit the time.
MpiNews awaitMpi(Scheduler& scheduler, const TimeLimit& limit = {kForever});
Context* pollMpi(Scheduler& scheduler);

// A poll of nothing, for a thread that waits in a loop of its own.
void idleOutsideMpi(Scheduler& scheduler);

port::Sharing& portForThreads();

}  // namespace mpisim::threads
