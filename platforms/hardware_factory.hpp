// The one way into platforms/.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "simcore/job/job.hpp"
#include "simcore/timing/hardware.hpp"

namespace mpisim {

// Builds the platform, places the ranks on it, and adds a remark for each feature that is ignored.
// Throws Refusal. So may the hardware's transfer(), when a platform file has no route between two hosts.
std::unique_ptr<Hardware> makeHardware(const HardwareOptions& options, int ranks, EventQueue& events,
                                       std::vector<std::string>& remarks);

// Throws Refusal if no hardware for one rank can be made of these options.
void validateHardware(const HardwareOptions& options);

// The ranks that fill the hosts; without hosts, those of one node. Throws Refusal.
std::int64_t slotsOf(const HardwareOptions& options);

}  // namespace mpisim
