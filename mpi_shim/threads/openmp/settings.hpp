// OpenMP's internal control variables.
#pragma once

#include <climits>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace mpisim::threads::openmp {

struct Schedule {
  // The values of omp_sched_t.
  enum class Kind : std::uint32_t { Runtime, Static, Dynamic, Guided, Auto };

  Kind kind = Kind::Static;
  std::uint32_t modifier = 0;
  std::uint64_t chunk = 0;  // 0 for the default
};

constexpr int kMostActiveLevels = 255;

// Each task has its own, and starts with those of the task that made it.
struct Settings {
  int threads = 1;  // of the next team
  int maxActiveLevels = 1;
  int dynamic = 0;  // it is only reported: a team always has the size that was asked for
  int threadLimit = INT_MAX;
  int teams = 1;  // of the enclosing `teams` construct
  int teamNumber = 0;
  Schedule schedule{Schedule::Kind::Dynamic, 0, 1};  // of schedule(runtime)
};

// What the rank's environment says.
struct Environment {
  Environment();

  Settings settings;
  std::vector<int> threadsByLevel;
  std::size_t stackSize;
  bool cancels = false;
};

// The first number in OMP_NUM_THREADS, or 0.
int threadsAskedFor();

}  // namespace mpisim::threads::openmp
