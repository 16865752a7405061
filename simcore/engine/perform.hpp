// The one way into the core.
#pragma once

#include "simcore/job/job.hpp"
#include "simcore/job/outcome.hpp"
#include "simcore/rules/surroundings.hpp"
#include "simcore/timing/hardware.hpp"

namespace mpisim {

// Fills in all of the outcome but its modules. Check prints the output of its first faulty schedule.
Outcome perform(const Job& job, const Surroundings& surroundings);

}  // namespace mpisim
