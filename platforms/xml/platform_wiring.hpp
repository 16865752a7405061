// Mistakes in how a platform file joins its parts. Both functions throw Refusal, with the remedy.
#pragma once

#include "platforms/xml/platform_document.hpp"

namespace mpisim {

// Hosts that their zone's routing cannot reach. SimGrid accepts these, and may let their messages travel for
// free.
void checkHostsAreWired(const PlatformDocument& document);
// Names that stand for nothing or for two things, and the like. Only for a file that SimGrid has refused.
void explainWiring(const PlatformDocument& document);

}  // namespace mpisim
