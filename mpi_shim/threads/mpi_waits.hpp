// A thread that waits in MPI holds up only itself. The rank makes one wait in the port for all such threads.
#pragma once

#include "mpi_shim/threads/scheduler.hpp"
#include "simcore/protocol/thread_choice.hpp"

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

// Those that the rank must ask for now.
std::span<const RequestId> nextRequestsOf(const Context& thread);

// While some thread waits in MPI. Both may return after a part of some thread's wait.
// Only `run` can limit the time.
MpiNews awaitMpi(Scheduler& scheduler, const TimeLimit& limit = {kForever});
Context* pollMpi(Scheduler& scheduler);

// A poll of nothing, for a thread that waits in a loop of its own.
void idleOutsideMpi(Scheduler& scheduler);
// No thread of the rank can ever run again. The engine reports that once no other rank can move.
[[noreturn]] void standStill(Scheduler& scheduler);

// Under `check`: has the engine choose one of the threads that are ready, or else one that waits in MPI. Null
// after a part of its wait.
ThreadOption optionOf(ThreadId thread, const Caller& caller);
Context* chooseAmong(Scheduler& scheduler, std::span<const ThreadOption> ready);
// Only among these.
ThreadId chooseWaiter(Scheduler& scheduler, std::span<const ThreadOption> options);

port::Sharing& portForThreads();

}  // namespace mpisim::threads
