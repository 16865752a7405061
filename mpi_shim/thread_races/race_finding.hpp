#pragma once

#include "mpi_shim/thread_races/race_detector.hpp"
#include "simcore/findings/finding.hpp"

namespace mpisim::threads {

// As the thread that made the later access.
Finding findingOf(const DataRace& race);

}  // namespace mpisim::threads
