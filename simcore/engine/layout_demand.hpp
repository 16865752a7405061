// A program may need its ranks on one node, or on equal ones, and say so. Other layouts are then no test of
// it.
#pragma once

#include <functional>

#include "simcore/engine/transcript.hpp"
#include "simcore/job/outcome.hpp"

namespace mpisim {

// `transcript` gives that of the finding's schedule, if it is needed.
bool rejectsLayout(const Finding& finding, const std::function<Transcript()>& transcript);

}  // namespace mpisim
