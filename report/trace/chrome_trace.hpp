#pragma once

#include <string>

#include "debuginfo/symbolizer.hpp"

namespace mpisim {

// Converts recorded events to Chrome's trace format, which Perfetto opens. It keeps no event in memory.
// Returns false if the recording ends early. Throws Refusal if `path` cannot be written.
bool writeChromeTrace(const std::string& eventsPath, int ranks, bool timed, Symbolizer& symbolizer,
                      const std::string& path);

}  // namespace mpisim
