#pragma once

#include <memory>
#include <string>

#include "simcore/trace/trace_event.hpp"

namespace mpisim {

// Streams events to a new file, which is complete once the sink is destroyed. Throws Refusal if the
// file cannot be made. If the disk fills up, the file ends early, and readTrace() says so.
std::unique_ptr<TraceSink> openTraceWriter(const std::string& path);

}  // namespace mpisim
