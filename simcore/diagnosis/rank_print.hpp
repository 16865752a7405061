#pragma once

#include <utility>

#include "simcore/ranks/rank_host.hpp"
#include "simcore/ranks/this_rank.hpp"

namespace mpisim {

// The fingerprint of a suspended rank, but for the counts that only tell its collectives apart.
inline Fingerprint printWithoutTallies(RankHost& host, RankId rank) {
  std::vector<std::pair<std::uint64_t*, std::uint64_t>> hidden;
  if (this_rank::talliesOf != nullptr) {
    for (std::uint64_t* tally : this_rank::talliesOf(rank))
      hidden.emplace_back(tally, std::exchange(*tally, 0));
  }
  const Fingerprint print = host.save(rank, nullptr)->fingerprint;
  for (const auto& [tally, count] : hidden) *tally = count;
  return print;
}

}  // namespace mpisim
