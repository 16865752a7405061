#pragma once

#include "platforms/xml/platform_document.hpp"

namespace mpisim {

// Gives each node the properties of its host and of the clusters and zones around it. The innermost win.
// The nodes are in the file's order. Throws Refusal.
void readProcessors(const PlatformDocument& document, std::vector<Node>& nodes);

}  // namespace mpisim
