#pragma once

#include "cli/calibration/measured_machine.hpp"

namespace mpisim {

// Adds this machine's cores, their speed, and the properties of its processor. Takes a few seconds.
void measureProcessor(MeasuredMachine& machine);

}  // namespace mpisim
