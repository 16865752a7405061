#pragma once

#include <ctime>

#include "simcore/base/ids.hpp"

namespace mpisim::libc {

inline bool isValid(const timespec& time) { return time.tv_nsec >= 0 && time.tv_nsec < 1'000'000'000; }
inline Seconds secondsOf(const timespec& time) {
  return static_cast<Seconds>(time.tv_sec) + time.tv_nsec / 1e9;
}

// Negative if that time is past.
Seconds secondsUntil(clockid_t clock, const timespec& time);

}  // namespace mpisim::libc
