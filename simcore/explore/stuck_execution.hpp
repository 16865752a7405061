#pragma once

#include "simcore/diagnosis/knot.hpp"
#include "simcore/explore/execution.hpp"

namespace mpisim {

// The deadlock that an execution has come to. To tell its kind, it may move the execution on and rewind it.
Finding explainStuck(Execution& execution, SearchContext& context, const Knot& knot);

}  // namespace mpisim
