// Where a polling rank would go if its polls kept finding nothing.
//
// Missed polls change nothing outside the rank, so a run of them is one choice: which poll is the first
// to succeed. If the run can end with no success the rank can always move. Otherwise all of its polls
// recur, and as none may miss for ever, the rank is in effect waiting for any of them.
#pragma once

#include "simcore/explore/step_runner.hpp"

namespace mpisim {

// The range of a run's `bound`.
constexpr std::uint32_t kFirstPollBound = 2;
constexpr std::uint32_t kLastPollBound = 64;

struct PollRun : Shared<PollRun> {
  // Each poll is tried as the successful one for its first `bound` turns, and once more after a long run of
  // misses, which lasts at least `until` that time.
  PollRun(StepRunner& runner, RankId rank, Step& first, Seconds time, std::uint32_t bound, Seconds until);

  // How many polls find nothing before polls[index].
  std::uint32_t missesBefore(std::size_t index) const {
    return index + (index > 0 ? misses[index - 1]->misses : 0);
  }

  std::vector<Ref<Block>> polls;  // those that are tried
  std::vector<Ref<Step>> misses;  // misses[i] follows polls[i]; the last may stand for many
  std::vector<std::uint64_t> keys;
  Seconds lastsUntil;
  bool leaves = false;   // missing all of them leads somewhere new
  bool repeats = false;  // or back to an earlier state
  bool bounded = false;  // later turns were left out
};

}  // namespace mpisim
