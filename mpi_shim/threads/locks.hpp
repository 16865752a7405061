// What POSIX, C11 and OpenMP build their synchronisation from. Each lies in the program's own variable, and
// is ready for use when that is all zeros. Functions that return an int return an errno.
#pragma once

#include <ctime>

#include "mpi_shim/threads/scheduler.hpp"

namespace mpisim::threads {

// When a wait gives up.
class Deadline {
 public:
  static Deadline never() { return Deadline(kForever); }
  static Deadline atOnce() { return Deadline(0); }
  // It reads the clock, so other threads may run.
  Deadline(clockid_t clock, const timespec* time);

  Seconds limit() const { return limit_; }
  bool onlyTries() const { return limit_ == 0; }
  // EBUSY if it only tries.
  int wait(const Wait& wait) const;

 private:
  static constexpr Seconds kInvalid = -1;
  explicit Deadline(Seconds limit) : limit_(limit) {}

  Seconds limit_ = kForever;
};

class Mutex {
 public:
  // Step::Kind::Meet is for a lock whose order does not matter.
  int lock(const Caller& caller, const Deadline& deadline = Deadline::never(),
           Step::Kind kind = Step::Kind::Take);
  void unlock(const Caller& caller, Step::Kind kind = Step::Kind::Give);
  // No other thread runs meanwhile.
  void unlockAtOnce();

  bool isLocked() const { return holder_ != 0; }
  bool isMine() const { return holder_ == currentId() + 1; }

 private:
  std::uint32_t holder_;  // its id plus one
};

class RecursiveMutex {
 public:
  int lock(const Caller& caller, const Deadline& deadline = Deadline::never());
  int unlock(const Caller& caller);
  int depth() const { return static_cast<int>(depth_); }

  Mutex mutex;

 private:
  std::uint32_t depth_;
};

// Readers do not wait for a writer that only waits, as is glibc's default.
class SharedMutex {
 public:
  int lockToRead(const Caller& caller, const Deadline& deadline);
  int lockToWrite(const Caller& caller, const Deadline& deadline);
  int unlock(const Caller& caller);

 private:
  ThreadId holder() const;

  std::uint32_t writer_;  // its id plus one
  std::uint32_t readers_;
};

int awaitSignal(const void* condition, Mutex& mutex, const Caller& caller, const Deadline& deadline);
void signalCondition(const void* condition, int threads, const Caller& caller);

class Semaphore {
 public:
  Semaphore(unsigned value, bool amongProcesses) : value_(value), amongProcesses_(amongProcesses ? 1 : 0) {}

  int wait(const Caller& caller, const Deadline& deadline);
  int post(const Caller& caller);
  int value() const { return static_cast<int>(value_); }

 private:
  // As in libc, whose sem_open makes some.
  std::uint32_t value_;
  [[maybe_unused]] std::uint32_t waiters_ = 0;
  std::uint32_t amongProcesses_;
};

// The rounds of a barrier take turns on two objects, so that a thread that is still leaving one round learns
// nothing of the next.
class BarrierRound {
 public:
  const void* object() const { return &objects_.at(odd_); }
  bool isOver(const void* round) const { return round != object(); }
  void advance() { odd_ ^= 1U; }

 private:
  std::array<std::uint16_t, 2> objects_{};
  std::uint32_t odd_ = 0;
};

class Barrier {
 public:
  explicit Barrier(unsigned size) : size_(size) {}
  // True for one thread of each round.
  bool wait(const Caller& caller);

 private:
  std::uint32_t size_;
  std::uint32_t arrived_ = 0;
  BarrierRound round_;
};

class Once {
 public:
  void run(void (*function)(), const Caller& caller);

 private:
  enum class State : int { New, Running, Done };
  State state_;
};

}  // namespace mpisim::threads
