// Tells reports where the threads of a suspended rank stand.
#include <algorithm>

#include "mpi_shim/core/rank_state.hpp"
#include "mpi_shim/threads/mpi_waits.hpp"
#include "simcore/ranks/thread_stacks.hpp"

namespace mpisim::threads {
namespace {

using Awaits = ThreadStatus::Awaits;

Awaits awaitedBy(const Context& thread, bool isInCall) {
  switch (thread.wait.what) {
    case Wait::For::Nothing:
      if (thread.hold == Thread::Hold::Early) return Awaits::Nothing;
      return isInCall ? Awaits::Mpi : Awaits::Loop;
    case Wait::For::Lock:
      return Awaits::Lock;
    case Wait::For::Join:
      return Awaits::Join;
    case Wait::For::Time:
      return Awaits::Loop;
    case Wait::For::Mpi:
      return Awaits::Mpi;
    case Wait::For::Barrier:
    case Wait::For::Tasks:
    case Wait::For::Turn:
      return Awaits::Team;
    default:
      return Awaits::Signal;
  }
}

Address whereLocked(const Scheduler& scheduler, const Wait& wait) {
  const Context* holder = wait.what == Wait::For::Lock ? scheduler.find(wait.holder) : nullptr;
  if (holder == nullptr) return 0;
  const auto lock = std::ranges::find(holder->locks, wait.object, &HeldLock::object);
  return lock != holder->locks.end() ? lock->caller.site : 0;
}

ThreadStatus statusOfThread(const Scheduler& scheduler, const Context& thread) {
  const shim::Call* call = scheduler.callOf(thread.id);
  if (call != nullptr && call->record.info->id == 0) call = call->outer;
  ThreadStatus status{.thread = thread.id,
                      .awaits = awaitedBy(thread, call != nullptr),
                      .other = thread.wait.holder,
                      .object = reinterpret_cast<Address>(thread.wait.object),
                      .call = call != nullptr ? call->record.describe() : thread.step.caller.name,
                      .lockedAt = whereLocked(scheduler, thread.wait)};
  if (&thread != &scheduler.current()) status.stack = this_rank::backtraceOfThread(thread.id);
  if (thread.mpiWait != nullptr) {
    const std::span<const RequestId> requests = nextRequestsOf(thread);
    status.requests.assign(requests.begin(), requests.end());
  }
  return status;
}

std::vector<ThreadStatus> describeThreads(const std::vector<Address>& runningStack) {
  const auto* scheduler = static_cast<const Scheduler*>(this_rank::threads.scheduler);
  std::vector<ThreadStatus> statuses;
  if (scheduler == nullptr || (scheduler->activeThreads() == 1 && scheduler->current().isReady()))
    return statuses;
  for (const Context* thread : scheduler->all()) {
    if (thread == nullptr || !thread->isActive()) continue;
    ThreadStatus& status = statuses.emplace_back(statusOfThread(*scheduler, *thread));
    if (thread == &scheduler->current()) status.stack = runningStack;
    // A worker at the end of its region has left the program's code.
    if (status.stack.empty())
      status.stack = {thread->step.caller.site != 0 ? thread->step.caller.site : thread->startedAt};
  }
  return statuses;
}

[[gnu::constructor]] void installThreadStatuses() { this_rank::describeThreads = describeThreads; }

}  // namespace
}  // namespace mpisim::threads
