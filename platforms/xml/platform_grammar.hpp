#pragma once

#include "platforms/xml/platform_document.hpp"

namespace mpisim {

// Throws Refusal, with the remedy, for a version, element or attribute that SimGrid's format does not have,
// or does not have in that place.
void checkGrammar(const PlatformDocument& document);

}  // namespace mpisim
