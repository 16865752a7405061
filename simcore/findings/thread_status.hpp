#pragma once

#include <string>
#include <vector>

#include "simcore/base/ids.hpp"

namespace mpisim {

// Where one thread of a suspended rank stands.
struct ThreadStatus {
  enum class Awaits : std::uint8_t {
    Nothing,
    Loop,  // it can go on, but has been here before
    Time,
    Mpi,
    Lock,
    Join,
    Signal,  // of a condition variable, a semaphore or the like
    Team,    // the other threads, at a barrier or for their work
  };

  std::uint32_t thread = 0;
  Awaits awaits = Awaits::Nothing;
  std::uint32_t other = kNone;  // that holds the lock, or is joined
  Address object = 0;
  std::string call;
  std::vector<Address> stack;
  std::vector<RequestId> requests;
  Address lockedAt = 0;  // where `other` took the lock
};

}  // namespace mpisim
