#pragma once

#include <memory>

#include "simcore/trace/trace_event.hpp"

namespace mpisim {

// Streams events to a descriptor. The stream is complete, and closed, once the sink is destroyed.
std::unique_ptr<TraceSink> openTraceWriter(int descriptor);

}  // namespace mpisim
