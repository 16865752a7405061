// Why a run took as long as it did.
#pragma once

#include <array>

#include "debuginfo/symbolizer.hpp"

namespace mpisim {

// A PathShare at its source line.
struct PathLine {
  SourceLine where;
  std::string call;  // empty for the program's end, and for sleeps
  RankId rank = 0;   // that did the computing, or kSeveralRanks
  Seconds computing = 0;
  Seconds latency = 0;
  Seconds bandwidth = 0;
  Seconds sleeping = 0;

  Seconds total() const { return computing + latency + bandwidth + sleeping; }
};

struct TimeProfile {
  // These add up to the simulated time.
  Seconds computing = 0;  // of the average rank, without its stalls
  Seconds memory = 0;     // those stalls
  Seconds imbalance = 0;  // what the critical path computes beyond the average rank
  Seconds latency = 0;
  Seconds bandwidth = 0;
  Seconds sleeping = 0;
  std::vector<PathLine> criticalPath;  // the longest first
};

struct TimeCause {
  const char* name;
  Seconds TimeProfile::*seconds;
  const char* advice;  // empty if it is no loss
};
extern const std::array<TimeCause, 6> kTimeCauses;

// Empty unless all ranks ended, and took some time.
std::optional<TimeProfile> profileOf(const Outcome& outcome, int ranks, Symbolizer& symbolizer);
// The cause with the largest share.
const TimeCause& mainCauseOf(const TimeProfile& profile);
// A few lines on the causes and the critical path. Empty for a run that is brief, or loses little.
std::string profileInWords(const TimeProfile& profile);

}  // namespace mpisim
