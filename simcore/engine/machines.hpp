// `check` on the plain machine, and then on each contrasting one that could matter to the program.
#pragma once

#include "simcore/job/job.hpp"
#include "simcore/job/outcome.hpp"
#include "simcore/rules/surroundings.hpp"

namespace mpisim {

Outcome checkOnMachines(const Job& job, const Surroundings& surroundings);
Outcome followOnMachine(const Job& job, const Surroundings& surroundings);

}  // namespace mpisim
