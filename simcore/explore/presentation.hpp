// Turns what a search has found into evidence that a reader can follow.
#pragma once

#include "simcore/explore/natural_schedule.hpp"

namespace mpisim {

// Plays a schedule that looks suspect to its end, whatever the limits say, and logs its findings.
void tryOut(SearchPath& path, const Schedule& schedule);

// The last act of a check. Gives the outcome its refusal, or else the log's findings, each with as short a
// schedule as shows it, and prints the output of the first that fails.
void present(SearchPath& path, const NaturalSchedule& natural, const Surroundings& surroundings,
             Outcome& outcome);

}  // namespace mpisim
