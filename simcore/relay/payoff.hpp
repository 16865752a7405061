// Tells when ranks in processes of their own lose more by their messages than they gain by more cores.
#pragma once

#include <chrono>
#include <optional>
#include <vector>

namespace mpisim::relay {

class Payoff {
 public:
  explicit Payoff(std::vector<int> processes) : processes_(std::move(processes)) {}

  bool isWorthStartingAgain();

 private:
  using Clock = std::chrono::steady_clock;
  struct Reading {
    Clock::time_point time;
    Clock::duration relaying;
    Clock::duration computing;
  };

  Reading read() const;

  std::vector<int> processes_;
  std::optional<Reading> start_;
  Clock::time_point nextLook_;
};

}  // namespace mpisim::relay
