// Tells when a rank that only prints, with no communication in between, will do so for ever.
#pragma once

#include <bit>

#include "simcore/ranks/rank_host.hpp"

namespace mpisim {

class PrintWatch {
 public:
  // Counts a write. If true, suspend the rank and ask repeats().
  bool wantsLook(std::size_t bytes) {
    bytes_ += bytes;
    return ++writes_ >= kFirstLook && writes_ - std::bit_floor(writes_) < kLooks;
  }
  // `outside` covers all but its memory that could make a difference, such as files and clock readings.
  bool repeats(RankHost& host, RankId rank, const Fingerprint& outside);
  Finding repeatFinding(RankHost& host, RankId rank) const;

  // Printing executes few counted instructions, so this is what it counts as.
  std::uint64_t cost() const { return 100 * writes_ + 10 * bytes_; }
  Finding budgetFinding(RankHost& host, RankId rank) const;

 private:
  static constexpr std::uint64_t kFirstLook = 4096;
  static constexpr std::uint64_t kLooks = 32;  // after each doubling

  std::uint64_t writes_ = 0;
  std::uint64_t bytes_ = 0;
  Fingerprint landmark_;
};

}  // namespace mpisim
