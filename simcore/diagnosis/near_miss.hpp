#pragma once

#include "simcore/diagnosis/rank_status.hpp"

namespace mpisim {

// Adds what almost matched to a deadlock's places and notes, for the first of the ranks that has any such. It
// may set a more precise fix.
void explainNearMisses(const Scene& scene, std::span<const RankId> ranks, Finding& finding);
// Adds the place unless the rank is shown there already. Returns the placeholder for its line.
std::string addPlaceOnce(Finding& finding, Place place);

}  // namespace mpisim
