#pragma once

#include <iosfwd>

#include "debuginfo/symbolizer.hpp"

namespace mpisim {

// Converts recorded events to Chrome's trace format, which Perfetto opens. It keeps no event in memory.
// Returns false if the recording ends early.
bool writeChromeTrace(std::istream& events, int ranks, bool timed, Symbolizer& symbolizer, std::ostream& out);

}  // namespace mpisim
