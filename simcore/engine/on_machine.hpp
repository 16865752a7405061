// Work on one machine of several, in one process.
#pragma once

#include "simcore/choice/machine_table.hpp"
#include "simcore/job/job.hpp"
#include "simcore/rules/surroundings.hpp"

namespace mpisim {

std::uint8_t unsetFillOf(Machine machine);
// Makes ready for a first execution on the job's machine, whatever has run before.
void switchTo(const Job& job, const Surroundings& surroundings);
// Says of a finding that it needs this machine. That makes a warning of a failure which no usual one shows.
void blameMachine(const MachineRow& row, Finding& finding);

}  // namespace mpisim
