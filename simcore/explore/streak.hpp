// Where a polling rank would go if its polls kept finding nothing.
//
// Missed polls change nothing outside the rank, so a run of them is one choice: which poll is the first
// to succeed. If the run can end with no success the rank can always move. Otherwise all of its polls
// recur, and as none may miss for ever, the rank is in effect waiting for any of them.
#pragma once

#include "simcore/explore/stepper.hpp"

namespace mpisim {

// The range of a streak's `bound`.
constexpr std::uint32_t kFirstPollBound = 2;
constexpr std::uint32_t kLastPollBound = 64;

struct Streak : Shared<Streak> {
  // Each poll is tried as the successful one for its first `bound` turns.
  Streak(Stepper& stepper, RankId rank, Step& first, Seconds clock, std::uint32_t bound);

  std::vector<Ref<Block>> polls;  // those that are tried
  std::vector<Ref<Step>> misses;  // misses[i] follows polls[i]; the last may stand for many
  std::vector<std::uint64_t> keys;
  bool leaves = false;   // missing all of them leads somewhere new
  bool repeats = false;  // or back to an earlier state
  bool bounded = false;  // later turns were left out
};

// Lets a rank miss many polls in one step.
Ref<Step> missMany(Stepper& stepper, RankId rank, Step& from, Seconds clock,
                   std::span<const std::uint64_t> keys, std::uint64_t mostMisses, std::uint64_t mostCost);

}  // namespace mpisim
