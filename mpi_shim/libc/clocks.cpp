// Every clock of a rank shows its simulated time, and sleeping only moves that on.
#include "mpi_shim/libc/clocks.hpp"

#include <poll.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/times.h>

#include <cerrno>
#include <cmath>
#include <ctime>

#include "mpi_shim/libc/libc.hpp"
#include "mpi_shim/libc/older_calls.hpp"
#include "mpi_shim/libc/process.hpp"
#include "mpi_shim/libc/rank_clock.hpp"
#include "simcore/process/own_process.hpp"
#include "simcore/process/python_clock.hpp"
#include "simcore/protocol/port.hpp"

namespace mpisim::libc {
namespace {

// Every job starts at noon on 1 January 2025, UTC.
constexpr time_t kEpoch = 1'735'732'800;
constexpr long kTicksPerSecond = 100;

time_t startOf(clockid_t clock) {
  return clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE || clock == CLOCK_TAI ? kEpoch : 0;
}

// Those of other processes and threads are negative.
bool countsProcessorTime(clockid_t clock) {
  return clock < 0 || clock == CLOCK_PROCESS_CPUTIME_ID || clock == CLOCK_THREAD_CPUTIME_ID;
}

// Counted from startOf(clock).
Seconds secondsOn(clockid_t clock) {
  if (countsProcessorTime(clock)) return rank_clock::sinceStart();
  return startOf(clock) != 0 ? rank_clock::calendarTime() : rank_clock::wallTime();
}

timespec readClock(clockid_t clock) {
  const auto nanoseconds = static_cast<long>(secondsOn(clock) * 1e9);
  return {startOf(clock) + nanoseconds / 1'000'000'000, nanoseconds % 1'000'000'000};
}

timeval coarsened(const timespec& time) { return {time.tv_sec, time.tv_nsec / 1000}; }

long sleepFor(const timespec& time) {
  if (time.tv_sec < 0 || !isValid(time)) return -EINVAL;
  own_process::chargeMeasuredWork();
  port::sleep(secondsOf(time));
  return 0;
}

long sleepUntil(clockid_t clock, const timespec& time) {
  port::sleep(std::fmax(secondsUntil(clock, time), 0));
  return 0;
}

// Files are always ready, so only a poll of none takes time.
long pollFiles(std::span<pollfd> files, const timespec* limit) {
  for (pollfd& file : files) file.revents = static_cast<short>(file.events & (POLLIN | POLLOUT));
  if (files.empty() && limit != nullptr && secondsOf(*limit) > 0) port::sleep(secondsOf(*limit));
  return static_cast<long>(files.size());
}

long selectFiles(const SystemCall& call) {
  long ready = 0;
  for (int descriptor = 0; descriptor < std::min(call.at<int>(0), FD_SETSIZE); ++descriptor) {
    for (const fd_set* set : {call.at<fd_set*>(1), call.at<fd_set*>(2)})
      ready += set && FD_ISSET(descriptor, set);
  }
  const auto* limit = call.at<const timespec*>(4);
  if (ready > 0 || !limit) return ready;
  port::sleep(secondsOf(*limit));
  return 0;
}

long timeOfDay(timeval* time) {
  if (time) *time = coarsened(readClock(CLOCK_REALTIME));
  return 0;
}

}  // namespace

Seconds secondsUntil(clockid_t clock, const timespec& time) {
  if (clock == CLOCK_MONOTONIC && time.tv_sec >= kStartOfDeadlines)
    return secondsOf({time.tv_sec - kStartOfDeadlines, time.tv_nsec});
  return secondsOf({time.tv_sec - startOf(clock), time.tv_nsec}) - secondsOn(clock);
}

std::optional<long> timeCall(const SystemCall& call) {
  // Processor time is all of the time, as under MPI libraries that wait by spinning.
  switch (call.number()) {
    case SYS_clock_gettime:
      *call.at<timespec*>(1) = readClock(call.at<clockid_t>(0));
      return 0;
    case SYS_clock_getres:
      if (auto* resolution = call.at<timespec*>(1)) *resolution = {0, 1};
      return 0;
    case SYS_gettimeofday:
      return timeOfDay(call.at<timeval*>(0));
    case SYS_getrusage:
      *call.at<rusage*>(1) = {.ru_utime = coarsened(readClock(CLOCK_PROCESS_CPUTIME_ID))};
      return 0;
    case SYS_times: {
      const auto ticks = static_cast<clock_t>(rank_clock::sinceStart() * kTicksPerSecond);
      if (auto* usage = call.at<tms*>(0)) *usage = {.tms_utime = ticks};
      return ticks;
    }
    case SYS_nanosleep:
      return sleepFor(*call.at<const timespec*>(0));
    case SYS_clock_nanosleep:
      if (call.at<int>(1) & TIMER_ABSTIME)
        return sleepUntil(call.at<clockid_t>(0), *call.at<const timespec*>(2));
      return sleepFor(*call.at<const timespec*>(2));
    case SYS_ppoll:
      return pollFiles({call.at<pollfd*>(0), call.at<unsigned>(1)}, call.at<const timespec*>(2));
    case SYS_pselect6:
      return selectFiles(call);
    default:
      return std::nullopt;
  }
}

// These two need not enter libc's code: the loader may bind them straight to the kernel's.

MPISIM_INTERPOSE time_t time(time_t* copy) noexcept {
  if (runningAsRank && own_process::readsDateInVain()) return copy != nullptr ? *copy = kEpoch : kEpoch;
  const auto argument = reinterpret_cast<long>(copy);
  return older::time({0, &argument});
}

MPISIM_INTERPOSE int gettimeofday(timeval* time, void* zone) noexcept {
  if (zone) *static_cast<struct timezone*>(zone) = {};
  return static_cast<int>(runningAsRank ? timeOfDay(time)
                                        : machine::systemCall(SYS_gettimeofday, time, nullptr));
}

}  // namespace mpisim::libc
