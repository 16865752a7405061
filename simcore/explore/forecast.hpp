// Guesses how much a depth-first search has yet to do.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace mpisim {

struct Headway {
  // The search works its way back along its first path. Forks ahead count only if they are like those behind.
  std::size_t forksBehind = 0;
  std::size_t forksAhead = 0;
  // Of other ranks, while all forks behind are of one. Nothing shows yet that their work multiplies.
  std::size_t forksElsewhere = 0;
  std::uint64_t schedules = 0;
  bool peersMerge = false;
  double shareOfTree = 0;  // if no states merged, and all options led equally far
};

// Where states merge, work grows as some power of the forks behind. That underrates what grows faster.
inline double forecastWork(double earlierWork, const Headway& earlier, double work, const Headway& now) {
  constexpr double kHighestPower = 16;
  if (earlier.forksBehind == 0) return work;
  const auto behind = static_cast<double>(now.forksBehind);
  const double growth = std::log(behind / static_cast<double>(earlier.forksBehind));
  const double power =
      growth > 0 ? std::min(std::log(work / earlierWork) / growth, kHighestPower) : kHighestPower;
  const double own = behind + static_cast<double>(now.forksAhead);
  return work * std::pow(own / behind, power) * (1 + static_cast<double>(now.forksElsewhere) / own);
}

}  // namespace mpisim
