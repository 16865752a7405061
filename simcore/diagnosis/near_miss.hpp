#pragma once

#include "simcore/diagnosis/rank_status.hpp"

namespace mpisim {

// Adds what almost matched an obstacle to a deadlock's places and notes. It may set a more precise fix.
void explainNearMiss(const Scene& scene, RankId rank, const Obstacle& obstacle, Finding& finding);

}  // namespace mpisim
