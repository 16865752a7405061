// What `mpisim scale` measures.
#pragma once

#include "report/report.hpp"

namespace mpisim {

struct ScalingShape {
  int ranks = 1;
  int threads = 1;  // in each rank

  std::int64_t cores() const { return std::int64_t{ranks} * threads; }
  // "4 ranks", "4 ranks of 2 threads"
  std::string inWords() const;
};

struct ScalingPoint {
  ScalingShape shape;
  std::string verdict;
  // The rest is empty unless the verdict is "ok", and a ratio also where it would divide by zero.
  std::optional<Seconds> seconds;
  std::optional<double> speedUp;
  std::optional<double> efficiency;
  std::optional<double> waiting;  // as a share of all the ranks' time
  RunSummary summary;
};

// A serial program that solves the same problem; in weak scaling, the problem of one core.
struct ScalingBaseline {
  std::string program;  // with its arguments
  Seconds seconds = 0;
};

// One program on one platform.
struct ScalingSeries {
  std::string program;   // with its arguments
  std::string platform;  // empty for the default
  std::string options;   // that change the times, as typed
  bool weak = false;
  std::optional<ScalingBaseline> baseline;
  std::vector<ScalingPoint> points;
  std::string betterCommand;  // if the times leave out most of the work

  std::string name() const;
  bool hasThreads() const;
  // Call with rising numbers of cores.
  void add(ScalingShape shape, const Report& report);
  // Call last. `command` would measure the work that these times leave out.
  void withholdSpeedUp(std::string command);
  // What one core would take, which efficiency is measured against.
  std::optional<Seconds> serialSeconds() const;
  // Sentences on what the ratios are measured against; none where that is a plain run on one rank.
  std::vector<std::string> notes() const;
};

}  // namespace mpisim
