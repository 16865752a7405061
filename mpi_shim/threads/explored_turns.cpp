// A thread runs until it waits, except that the threads of a team take its pieces of work in turn.
#include <algorithm>

#include "mpi_shim/threads/mpi_waits.hpp"
#include "mpi_shim/threads/turns.hpp"
#include "simcore/protocol/port.hpp"

namespace mpisim::threads {
namespace {

// The first after the current thread, which comes last.
Context* nextThat(const Scheduler& scheduler, auto fits) {
  const std::span<Context* const> all = scheduler.all();
  for (std::size_t offset = 1; offset <= all.size(); ++offset) {
    Context* thread = all[(scheduler.current().id + offset) % all.size()];
    if (thread != nullptr && fits(*thread)) return thread;
  }
  return nullptr;
}

// While threads wait in loops, timers run down gradually.
void passTime(Scheduler& scheduler, bool anyReady) {
  constexpr Seconds kLeastPassed = 1e-3;
  Seconds first = kForever;
  for (const Context* thread : scheduler.all()) {
    if (thread != nullptr) first = std::min(first, thread->timeLeft);
  }
  if (first == kForever) return;
  const Seconds passed = anyReady ? std::min(first, std::max(first / 8, kLeastPassed)) : first;
  port::direct::sleep(passed);
  scheduler.countDown(passed);
}

}  // namespace

ThreadId nextExplored(Scheduler& scheduler) {
  using enum Step::Kind;
  Context& self = scheduler.current();
  const Step::Kind kind = self.step.kind;
  if (kind == Slice || kind == Yield || kind == Missed) self.hasYielded = true;
  if (self.isReady() && !self.hasYielded && kind != Share) return self.id;
  const auto isEager = [](const Context& thread) { return thread.isReady() && !thread.hasYielded; };
  for (;;) {
    if (const Context* next = nextThat(scheduler, isEager)) return next->id;
    const Context* inMpi = nextThat(scheduler, [](const Context& each) { return each.mpiWait != nullptr; });
    if (inMpi != nullptr && self.mpiWait == nullptr) return inMpi->id;
    const bool anyReady = nextThat(scheduler, [](const Context& each) { return each.isReady(); }) != nullptr;
    const bool anyTimer = nextThat(scheduler, [](const Context& each) { return each.timeLeft != kForever; });
    const bool anyPolls = nextThat(scheduler, [](const Context& each) { return each.step.kind == Missed; });
    for (Context* thread : scheduler.all()) {
      if (thread != nullptr) thread->hasYielded = false;
    }
    if (inMpi != nullptr) {
      const Context* answered = anyReady || anyTimer ? pollMpi(scheduler) : awaitMpi(scheduler).answered;
      if (answered != nullptr) return answered->id;
    } else if (!anyReady && !anyTimer) {
      reportStandstill(scheduler);
    } else if (!anyTimer && !anyPolls && kind == Yield) {
      idleOutsideMpi(scheduler);
    }
    passTime(scheduler, anyReady);
  }
}

ThreadId pickWaiter(std::span<const ThreadId> waiters) { return waiters.front(); }

}  // namespace mpisim::threads
