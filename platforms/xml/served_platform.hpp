#pragma once

#include "platforms/xml/platform_document.hpp"

namespace mpisim {

// A platform whose hosts and routes come from SimGrid, in a child process that lives as long as the
// topology. Throws Refusal, as does asking for a route that the platform lacks.
Platform servePlatform(SimGridInput input, const Adjustments& adjustments);

}  // namespace mpisim
