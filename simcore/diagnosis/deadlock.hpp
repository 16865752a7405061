#pragma once

#include "simcore/diagnosis/buffering_trial.hpp"
#include "simcore/diagnosis/knot.hpp"

namespace mpisim {

// Explains a scene in which some rank has not ended and none can move. It uses the sequel only if the knot
// has a cycle that buffering might break.
Finding explainDeadlock(const Scene& scene, const Knot& knot, Sequel& sequel);

}  // namespace mpisim
