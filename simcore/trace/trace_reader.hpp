#pragma once

#include <string>

#include "simcore/trace/trace_event.hpp"

namespace mpisim {

// Passes the events of a file from openTraceWriter() to `sink`, in constant memory. The names of calls
// stay valid for good, and an event's text until the next event. Returns false if events are missing at
// the end, because the worker died or the disk filled up.
bool readTrace(const std::string& path, TraceSink& sink);

}  // namespace mpisim
