#pragma once

#include "simcore/diagnosis/rank_status.hpp"

namespace mpisim {

// Explains a scene in which some rank has not ended and none can move.
Finding explainDeadlock(const Scene& scene);

}  // namespace mpisim
