#pragma once

#include "simcore/findings/finding.hpp"

namespace mpisim {

// Sleeping costs no instructions, so a loop that only sleeps needs a budget of its own.
class SleepWatch {
 public:
  // True if the sleeps since the last communication are too many for a program that means to go on.
  bool isEndless(Seconds duration) {
    constexpr Seconds kDay = 86400;
    slept_ += duration;
    return ++sleeps_ > (slept_ > kDay ? 100'000U : 20'000'000U);
  }

  Finding finding(RankId rank, std::vector<Address> stack) const {
    return {FindingKind::Deadlock,
            "endless-loop",
            "rank " + std::to_string(rank) + " was stopped after sleeping " + std::to_string(sleeps_) +
                " times with no MPI call in between",
            {{{rank}, std::move(stack), "", "sleeps again and again"}},
            {"No message changes a variable while the program sleeps: data arrives only in an MPI call."},
            "Wait with MPI_Wait or MPI_Recv, or call MPI_Test in the loop."};
  }

 private:
  std::uint32_t sleeps_ = 0;
  Seconds slept_ = 0;
};

}  // namespace mpisim
