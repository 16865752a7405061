#pragma once

#include <string>

namespace mpisim {

// A line of mpisim's own log, for its developers. It goes to standard error if MPISIM_LOG is set.
void logStep(const std::string& text);

}  // namespace mpisim
