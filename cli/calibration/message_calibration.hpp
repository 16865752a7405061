#pragma once

#include <span>

#include "cli/calibration/measured_machine.hpp"
#include "cli/calibration/message_times.hpp"

namespace mpisim {

// Adds the costs within a node under which a ping-pong and a stream take these times, at each size.
void fitMessageCosts(std::span<const MessageTimes> sizes, MeasuredMachine& machine);

}  // namespace mpisim
