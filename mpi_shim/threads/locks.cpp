#include "mpi_shim/threads/locks.hpp"

#include <algorithm>
#include <atomic>
#include <cerrno>

#include "mpi_shim/libc/clocks.hpp"
#include "mpi_shim/libc/outside_waits.hpp"
#include "mpi_shim/threads/ending.hpp"
#include "simcore/process/own_process.hpp"
#include "simcore/protocol/port.hpp"

namespace mpisim::threads {
namespace {

void noteLocked(const void* lock, const Caller& caller) {
  if (Scheduler* threads = schedulerIfAny()) threads->current().locks.push_back({lock, caller});
}

void noteUnlocked(const void* lock, ThreadId holder) {
  const Scheduler* threads = schedulerIfAny();
  Context* thread = threads != nullptr ? threads->find(holder) : nullptr;
  if (thread == nullptr) return;
  std::vector<HeldLock>& locks = thread->locks;
  const auto found = std::ranges::find(locks.rbegin(), locks.rend(), lock, &HeldLock::object);
  if (found == locks.rend()) return;
  std::shift_left(found.base() - 1, locks.end(), 1);
  locks.back() = {};  // what a vector has room for is hashed too
  locks.pop_back();
  if (locks.empty() && port::exploring()) locks.shrink_to_fit();
}

// Those that are woken try again. Under `check`, the order in which they do is a choice.
void wakeRivals(const void* lock) { wake(lock, port::exploring() ? kAll : 1); }

}  // namespace

Deadline::Deadline(clockid_t clock, const timespec* time) {
  if (time == nullptr || !runningAsRank) return;
  limit_ = libc::isValid(*time) ? std::max(libc::secondsUntil(clock, *time), 1e-9) : kInvalid;
}

int Deadline::wait(const Wait& wait) const {
  if (onlyTries()) {
    step({Step::Kind::Yield, wait.object, wait.caller});
    return EBUSY;
  }
  if (limit_ == kInvalid) return EINVAL;
  return block(wait, limit_) ? 0 : ETIMEDOUT;
}

int Mutex::lock(const Caller& caller, const Deadline& deadline, Step::Kind kind) {
  step({kind, this, caller});
  while (isLocked()) {
    if (const int error = deadline.wait({Wait::For::Lock, holder_ - 1, this, caller})) return error;
  }
  holder_ = currentId() + 1;
  noteLocked(this, caller);
  acquire(this);
  return 0;
}

void Mutex::unlock(const Caller& caller, Step::Kind kind) {
  step({kind, this, caller});
  unlockAtOnce();
}

void Mutex::unlockAtOnce() {
  release(this);
  noteUnlocked(this, std::exchange(holder_, 0) - 1);
  wakeRivals(this);
}

int RecursiveMutex::lock(const Caller& caller, const Deadline& deadline) {
  if (!mutex.isMine()) {
    if (const int error = mutex.lock(caller, deadline)) return error;
  }
  ++depth_;
  return 0;
}

int RecursiveMutex::unlock(const Caller& caller) {
  if (!mutex.isMine()) return EPERM;
  if (--depth_ == 0) mutex.unlock(caller);
  return 0;
}

ThreadId SharedMutex::holder() const {
  if (writer_ != 0) return writer_ - 1;
  if (schedulerIfAny() == nullptr) return kMainThread;
  for (const Context* thread : scheduler().all()) {
    if (thread != nullptr && std::ranges::count(thread->locks, this, &HeldLock::object) > 0)
      return thread->id;
  }
  return kNoThread;
}

int SharedMutex::lockToRead(const Caller& caller, const Deadline& deadline) {
  step({Step::Kind::Take, this, caller});
  if (writer_ == currentId() + 1 && !deadline.onlyTries()) return EDEADLK;
  while (writer_ != 0) {
    if (const int error = deadline.wait({Wait::For::Lock, holder(), this, caller})) return error;
  }
  ++readers_;
  noteLocked(this, caller);
  acquire(&writer_);
  return 0;
}

int SharedMutex::lockToWrite(const Caller& caller, const Deadline& deadline) {
  step({Step::Kind::Take, this, caller});
  if (writer_ == currentId() + 1 && !deadline.onlyTries()) return EDEADLK;
  while (writer_ != 0 || readers_ != 0) {
    if (const int error = deadline.wait({Wait::For::Lock, holder(), this, caller})) return error;
  }
  writer_ = currentId() + 1;
  noteLocked(this, caller);
  acquire(&writer_);
  acquire(&readers_);
  return 0;
}

int SharedMutex::unlock(const Caller& caller) {
  step({Step::Kind::Give, this, caller});
  if (writer_ == 0 && readers_ == 0) return EPERM;
  release(writer_ != 0 ? &writer_ : &readers_);
  noteUnlocked(this, currentId());
  writer_ != 0 ? writer_ = 0 : --readers_;
  if (readers_ == 0) wake(this);
  return 0;
}

int awaitSignal(const void* condition, Mutex& mutex, const Caller& caller, const Deadline& deadline) {
  step({Step::Kind::Take, condition, caller});
  heedCancel();
  mutex.unlockAtOnce();
  const int error = deadline.wait({Wait::For::Condition, kNoThread, condition, caller});
  if (error == 0) acquire(condition);
  mutex.lock(caller);
  heedCancel();
  return error;
}

void signalCondition(const void* condition, int threads, const Caller& caller) {
  step({Step::Kind::Take, condition, caller});
  if (wake(condition, threads) > 0) release(condition);
}

int Semaphore::wait(const Caller& caller, const Deadline& deadline) {
  if (amongProcesses_ != 0) {
    const auto take = [value = std::atomic_ref(value_)] {
      std::uint32_t seen = value;
      while (seen > 0 && !value.compare_exchange_weak(seen, seen - 1)) {
      }
      return seen > 0;
    };
    return libc::awaitOutside(take, deadline.limit()) ? 0 : deadline.onlyTries() ? EBUSY : ETIMEDOUT;
  }
  if (value_ == 0 && !deadline.onlyTries()) script::noteWaitingLine();
  step({Step::Kind::Take, this, caller});
  while (value_ == 0) {
    if (!deadline.onlyTries()) heedCancel();
    if (const int error = deadline.wait({Wait::For::Semaphore, kNoThread, this, caller})) return error;
  }
  --value_;
  acquire(this);
  return 0;
}

int Semaphore::post(const Caller& caller) {
  if (amongProcesses_ != 0) return ++std::atomic_ref(value_) > INT_MAX ? EOVERFLOW : 0;
  step({Step::Kind::Take, this, caller});
  if (value_ == INT_MAX) return EOVERFLOW;
  release(this);
  ++value_;
  wakeRivals(this);
  return 0;
}

bool Barrier::wait(const Caller& caller) {
  step({Step::Kind::Meet, this, caller});
  const void* round = round_.object();
  release(round);
  const bool isLast = ++arrived_ == size_;
  if (isLast) {
    arrived_ = 0;
    round_.advance();
    wake(this);
  } else {
    block({Wait::For::Barrier, kNoThread, this, caller});
  }
  acquire(round);
  return isLast;
}

void Once::run(void (*function)(), const Caller& caller) {
  if (state_ != State::Done) step({Step::Kind::Take, this, caller});
  while (state_ == State::Running) block({Wait::For::Lock, kNoThread, this, caller});
  acquire(this);
  if (state_ == State::Done) return;
  // If the function throws, another thread may try.
  struct Attempt {
    Once& once;
    State outcome = State::New;
    ~Attempt() {
      once.state_ = outcome;
      release(&once);
      wake(&once);
    }
  } attempt{*this};
  state_ = State::Running;
  function();
  attempt.outcome = State::Done;
}

}  // namespace mpisim::threads
