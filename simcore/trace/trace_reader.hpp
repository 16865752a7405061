#pragma once

#include <string>

#include "simcore/trace/trace_event.hpp"

namespace mpisim {

// Streams the events of a file from openTraceWriter() to `sink`. Their ranks are below `ranks`, and no
// rank's time goes back. The names of calls stay valid for good, and an event's text until the next event.
// Returns false if events are missing at the end, because the worker died or the disk filled up.
bool readTrace(const std::string& path, int ranks, TraceSink& sink);

}  // namespace mpisim
