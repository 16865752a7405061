#pragma once

#include "platforms/xml/platform_document.hpp"

namespace mpisim {

// Sets the platform's costs of messages: as the file's properties say, or else as suits its links.
void readMessageCosts(PlatformDocument& document, Platform& platform);

}  // namespace mpisim
