// C++20's atomic waits, latches, barriers and semaphores, std::future and the guards of statics wait here.
#include <linux/futex.h>
#include <sys/syscall.h>

#include <cerrno>

#include "mpi_shim/libc/clocks.hpp"
#include "mpi_shim/threads/locks.hpp"
#include "mpi_shim/threads/process_threads.hpp"

namespace mpisim::threads {
namespace {

constexpr Caller kFutexWait{"a wait for an atomic variable"};

long waitOnFutex(const libc::SystemCall& call, bool untilTime) {
  const auto* word = call.at<const int*>(0);
  const auto* time = call.at<const timespec*>(3);
  const Deadline deadline(call.at<int>(1) & FUTEX_CLOCK_REALTIME ? CLOCK_REALTIME : CLOCK_MONOTONIC,
                          untilTime ? time : nullptr);
  step({Step::Kind::Take, word, kFutexWait});
  if (time != nullptr && !libc::isValid(*time)) return -EINVAL;
  const Wait wait{Wait::For::Futex, kNoThread, word, kFutexWait};
  int error = 0;
  if (*word != call.at<int>(2)) {
    error = EAGAIN;
  } else if (untilTime || time == nullptr) {
    error = deadline.wait(wait);
  } else if (!block(wait, libc::secondsOf(*time))) {
    error = ETIMEDOUT;
  }
  if (error != ETIMEDOUT) acquire(word);
  return -error;
}

long wakeFutex(const void* word, int most) {
  step({Step::Kind::Give, word, {"a wake-up on an atomic variable"}});
  release(word);
  return wake(word, most);
}

long futexCall(const libc::SystemCall& call) {
  const int operation = call.at<int>(1) & FUTEX_CMD_MASK;
  switch (operation) {
    case FUTEX_WAIT:
    case FUTEX_WAIT_BITSET:
      return waitOnFutex(call, operation == FUTEX_WAIT_BITSET);
    case FUTEX_WAKE:
    case FUTEX_WAKE_BITSET:
      return wakeFutex(call.at<const void*>(0), call.at<int>(2));
    case FUTEX_REQUEUE:
    case FUTEX_CMP_REQUEUE:
      return wakeFutex(call.at<const void*>(0), kAll);  // a waiter must expect to wake for no reason
    default:
      return -ENOSYS;
  }
}

}  // namespace

std::optional<long> threadCall(const libc::SystemCall& call) {
  if (call.number() == SYS_futex) return futexCall(call);
  if (call.number() == SYS_sched_yield) return sched_yield();
  return std::nullopt;
}

}  // namespace mpisim::threads
