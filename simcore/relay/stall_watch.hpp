// One rank runs at a time, so a rank that waits for another outside MPI, as through a socket, waits for ever.
#pragma once

#include <chrono>
#include <string>

namespace mpisim::relay {

// For one wait of the engine.
class StallWatch {
 public:
  // Call it from time to time. True once neither the process nor any that it has started has run for `limit`,
  // unless one of them sleeps for a set time.
  bool hasStalled(int process, std::chrono::seconds limit);
  void restart() { activity_.clear(); }

 private:
  std::string activity_;
  std::chrono::steady_clock::time_point since_;
};

}  // namespace mpisim::relay
