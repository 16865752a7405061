// Under `check`, a rank asks which of its threads goes on next.
#pragma once

#include <string_view>

#include "simcore/base/ids.hpp"

namespace mpisim {

// How often a thread offers others to go first at one place, until it next communicates.
constexpr std::uint32_t kThreadLapBound = 2;

// One way for a thread to go on. A list has those with a request first.
struct ThreadOption {
  enum class When : std::uint64_t {
    Now,
    // Once `request` is complete, and then with no choice: the thread does nothing that another could see.
    Completed,
    // If its wait for any or some reports `request`.
    Reported,
  };

  std::uint32_t thread = 0;
  RequestId request = kNone;
  When when = When::Now;
  std::string_view call;  // what it does or waits in, such as "pthread_mutex_lock"
  Origin origin;
};

}  // namespace mpisim
