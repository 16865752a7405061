#pragma once

#include "report/report.hpp"

namespace mpisim {

struct NamedReport {
  std::string name;
  Report report;
};

// The report of a whole search from those of its shards, in any order. It is complete only if all shards
// are present and complete. Throws Refusal if they are not distinct shards of one search.
Report combineShards(std::vector<NamedReport> shards);

}  // namespace mpisim
