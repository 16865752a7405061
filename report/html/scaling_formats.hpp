// The figures of `mpisim scale` as a table, as CSV, as JSON and as a page of plots.
#pragma once

#include "report/html/scaling.hpp"

namespace mpisim {

std::string scalingTable(const ScalingSeries& series);
std::string scalingCsv(const std::vector<ScalingSeries>& all);
std::string scalingJson(const std::vector<ScalingSeries>& all);
std::string scalingPage(const std::vector<ScalingSeries>& all);

}  // namespace mpisim
