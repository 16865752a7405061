// The threads of a rank are fibers inside it. One runs at a time, and gives way only at a Step, so a rank
// with threads is still a function of its memory and of the port's answers. turns.hpp says whose turn is
// next.
#pragma once

#include <climits>
#include <span>

#include "mpi_shim/threads/context.hpp"
#include "mpi_shim/threads/observer.hpp"
#include "simcore/protocol/sharing.hpp"

namespace mpisim::threads {

constexpr int kAll = INT_MAX;

class Scheduler {
 public:
  static constexpr ThreadId kMostThreads = 4096;

  Scheduler();

  Context& current() const { return *current_; }
  // By id, with null for those that are free.
  std::span<Context* const> all() const { return threads_; }
  Context* find(ThreadId id) const { return id < threads_.size() ? threads_[id] : nullptr; }
  // Those that have neither ended nor are idle in OpenMP's pool.
  std::uint32_t activeThreads() const { return active_; }

  // Null if there is no room for another.
  Context* start(void* (*routine)(void*), void* argument, std::size_t stackSize, Address site);
  // Ends the current thread, whose destructors have run.
  [[noreturn]] void end(void* result);
  // Frees one that has ended.
  void remove(Context& thread);
  // In the child of a fork, which has only the thread that made it.
  void abandonOthers();

  void step(const Step& step);
  // False if the time ran out first.
  bool block(const Wait& wait, Seconds limit);
  // Wakes threads that wait for `object`, and returns their number.
  int wake(const void* object, int most);
  void wake(Context& thread);
  // Brings the end of every timed wait nearer.
  void countDown(Seconds duration);

  std::vector<Address> stackOf(ThreadId id) const;
  // Null outside MPI.
  const shim::Call* callOf(ThreadId id) const;

  // Under `run`: what the threads have computed side by side, and the engine has not yet been told.
  Seconds unreportedTime = 0;
  bool lackedCores = false;
  double cores = 1;
  openmp::SharedState* openmp = nullptr;

 private:
  static void runThread();
  void activate();
  void takeTurns();
  void switchTo(Context& next);
  void beginTurn();
  void removeFromWaiters(ThreadId id);

  std::vector<Context*> threads_;
  std::vector<ThreadId> waiters_;  // for an object: in the order of arrival, or of ids under `check`
  Context* current_;
  Context* leaving_ = nullptr;  // detached and ended, but its stack was still in use
  std::uint32_t active_ = 1;
};

// The functions below also serve a rank that has no scheduler, and code that runs before or outside the
// ranks.

inline Scheduler* schedulerIfAny() {
  return runningAsRank ? static_cast<Scheduler*>(this_rank::threads.scheduler) : nullptr;
}
// Only as a rank.
inline Scheduler& scheduler() {
  if (this_rank::threads.scheduler == nullptr) this_rank::threads.scheduler = new Scheduler;
  return *static_cast<Scheduler*>(this_rank::threads.scheduler);
}
inline ThreadId currentId() { return runningAsRank ? this_rank::threads.running : kMainThread; }
inline bool hasCompany() { return port::isShared() && runningAsRank; }

// Other threads may run here.
inline void step(const Step& next) {
  if (hasCompany()) scheduler().step(next);
}
// No other thread runs before this one counts as waiting. False if the time ran out.
bool block(const Wait& wait, Seconds limit = kForever);
inline int wake(const void* object, int most = kAll) {
  Scheduler* threads = schedulerIfAny();
  return threads != nullptr ? threads->wake(object, most) : 0;
}

inline void release(const void* object) {
  if (observer != nullptr && schedulerIfAny() != nullptr) observer->released(currentId(), object);
}
inline void acquire(const void* object) {
  if (observer != nullptr && schedulerIfAny() != nullptr) observer->acquired(currentId(), object);
}
inline void forget(const void* object) {
  if (observer != nullptr && schedulerIfAny() != nullptr) observer->forgotten(object);
}

}  // namespace mpisim::threads
