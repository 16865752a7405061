// One thread of a rank. Like all that the shim keeps, it is hashed with the rank, and so holds no history.
#pragma once

#include <cstdint>
#include <limits>
#include <vector>

#include "mpi_shim/threads/laps.hpp"

namespace mpisim::threads {

// The lowest that is free when the thread starts.
using ThreadId = std::uint32_t;
constexpr ThreadId kMainThread = 0;
constexpr ThreadId kNoThread = ~ThreadId{};
constexpr Seconds kForever = std::numeric_limits<Seconds>::infinity();

// The program's call of a function of the threads library.
struct Caller {
  const char* name = "";  // such as "pthread_mutex_lock" or "omp critical"
  Address site = 0;       // its return address
};
// In the function that the program calls.
#define MPISIM_CALLED_AS(name) \
  (::mpisim::threads::Caller{name, reinterpret_cast<::mpisim::Address>(__builtin_return_address(0))})
#define MPISIM_CALLER MPISIM_CALLED_AS(__func__)

// What a thread is about to do, at a point where another may run first.
struct Step {
  enum class Kind : std::uint64_t {
    Take,    // locks, tries to, or counts a semaphore down: the order on `object` matters
    Give,    // unlocks, signals or posts
    Meet,    // starts or joins a thread, or reaches a barrier: the order does not matter
    Share,   // takes a piece of OpenMP's work, which any thread of its team might get
    Mpi,     // begins an MPI call
    Clock,   // reads a clock
    Slice,   // has had a long turn, and may be waiting for another thread
    Yield,   // is waiting in a loop: it spins, or says so
    Missed,  // has polled MPI in vain
    Blocked  // it cannot go on, or has ended
  };

  Kind kind = Kind::Blocked;
  const void* object = nullptr;
  Caller caller;
};

struct Wait {
  enum class For : std::uint32_t {
    Nothing,
    Lock,
    Condition,
    Semaphore,
    Futex,
    Barrier,
    Join,
    Tasks,  // of OpenMP
    Turn,   // in an ordered loop
    Time,
    Mpi,
    Team,  // an idle thread of OpenMP's pool, which the program does not know of
    Ever,  // it has ended
  };

  For what = For::Nothing;
  ThreadId holder = kNoThread;  // of a lock, or the thread that is joined
  const void* object = nullptr;
  Caller caller;
};

struct HeldLock {
  const void* object = nullptr;
  Caller caller;
};

struct MpiWait;

struct Thread {
  // Under `check`: why it does not run although it could.
  enum class Hold : std::uint8_t {
    None,
    Early,    // until it is chosen
    Worn,     // it is in a loop, and has had its turn in this round
    Due,      // likewise, but it has not
    Probed,   // it waits in a probe, and has looked since the last choice
    Probing,  // likewise, but it has not
  };

  bool isReady() const { return wait.what == Wait::For::Nothing && workLeft == 0 && hold == Hold::None; }
  bool isActive() const { return wait.what != Wait::For::Ever && wait.what != Wait::For::Team; }
  bool hasEnded() const { return wait.what == Wait::For::Ever; }

  ThreadId id = kMainThread;
  Step step;  // what it does next
  Wait wait;
  Seconds timeLeft = kForever;  // until its wait ends by itself
  Seconds workLeft = 0;         // under `run`: what it has computed, and the rank's clock has yet to pass
  bool timedOut = false;
  MpiWait* mpiWait = nullptr;
  Address startedAt = 0;  // the return address of the call that made it
  std::vector<HeldLock> locks;

  // Under `check`.
  Hold hold = Hold::None;
  bool isJudged = false;         // its step has been looked at
  bool isCommunicating = false;  // its latest step began an MPI call that may
  bool retries = false;          // once it is woken, it may find its lock taken again
  Laps laps;
};

}  // namespace mpisim::threads
