#pragma once

#include "simcore/job/job.hpp"
#include "simcore/job/outcome.hpp"
#include "simcore/rules/surroundings.hpp"

namespace mpisim {

// One execution in simulated time.
Outcome run(const Job& job, const Surroundings& surroundings);

}  // namespace mpisim
