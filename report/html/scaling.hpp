// What `mpisim scale` measures, as a table, as CSV and as a page of plots.
#pragma once

#include "report/report.hpp"

namespace mpisim {

struct ScalingPoint {
  int ranks = 1;
  std::string verdict;
  // The rest is empty unless the verdict is "ok", and a ratio also where it would divide by zero.
  std::optional<Seconds> seconds;
  std::optional<double> speedUp;
  std::optional<double> efficiency;
  std::optional<double> waiting;  // as a share of all the ranks' time
  RunSummary summary;
};

// One program on one platform.
struct ScalingSeries {
  std::string program;   // with its arguments
  std::string platform;  // empty for the default
  std::vector<ScalingPoint> points;

  std::string name() const { return platform.empty() ? program : program + " on " + platform; }
  // Call with rising numbers of ranks. Ratios are to the first run that succeeded.
  void add(const Report& report);
};

std::string scalingTable(const ScalingSeries& series);
std::string scalingCsv(const std::vector<ScalingSeries>& all);
std::string scalingPage(const std::vector<ScalingSeries>& all);

}  // namespace mpisim
