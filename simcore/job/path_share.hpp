#pragma once

#include <string>
#include <utility>

#include "simcore/base/ids.hpp"

namespace mpisim {

constexpr RankId kSeveralRanks = -1;

// Of two ranks with their times: the one that has nearly all of the time, or kSeveralRanks.
inline RankId mainRankOf(std::pair<RankId, Seconds> one, std::pair<RankId, Seconds> other) {
  constexpr double kNegligible = 0.05;
  if (one.first == other.first || other.second <= kNegligible * one.second) return one.first;
  return one.second <= kNegligible * other.second ? other.first : kSeveralRanks;
}

// What one call adds to the critical path: the chain of computation and messages that ends last.
struct PathShare {
  Address site = 0;  // 0 for the program's end, and for all sleeps
  std::string call;
  RankId rank = 0;        // that did the computing, or kSeveralRanks
  Seconds computing = 0;  // since the call before
  Seconds latency = 0;    // with overheads, gaps and polls
  Seconds bandwidth = 0;  // with a reduction's arithmetic
  Seconds sleeping = 0;
};

}  // namespace mpisim
