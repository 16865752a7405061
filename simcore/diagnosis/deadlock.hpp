#pragma once

#include "simcore/diagnosis/standing.hpp"

namespace mpisim {

// Explains a scene in which some rank has not ended and none can move.
Finding explainDeadlock(const Scene& scene);

}  // namespace mpisim
