#pragma once

#include <algorithm>
#include <cstdint>

namespace mpisim {

// How long a rank may poll while no other rank can move, before it is taken to poll for ever.
// It applies only to loops whose state never repeats, such as those that count their polls.
struct PollBudget {
  static constexpr std::uint64_t kDefaultInstructions = 10'000'000'000;
  static inline std::uint64_t instructionsPerPoll = 400;
  static constexpr std::uint64_t kInstructionsPerRelayedPoll = 10'000;  // from another process
  static constexpr std::uint64_t kInstructionsPerByteOfOutput = 2000;
  static constexpr std::uint64_t kMostShares = 16;

  PollBudget(std::uint64_t spinLimit, std::uint64_t pollers)
      : instructions((spinLimit != 0 ? spinLimit : kDefaultInstructions) /
                     std::clamp<std::uint64_t>(pollers, 1, kMostShares)) {}

  static std::uint64_t cost(std::uint64_t polls, std::uint64_t work) {
    return polls * instructionsPerPoll + work;
  }
  bool spent(std::uint64_t polls, std::uint64_t work) const { return cost(polls, work) >= instructions; }

  std::uint64_t instructions;
};

}  // namespace mpisim
