#pragma once

#include "simcore/diagnosis/knot.hpp"

namespace mpisim {

// Adds where the ranks of a deadlock stand, beginning with those of `cause`.
void addStuckPlaces(const Scene& scene, const Knot& knot, std::span<const RankId> cause, Finding& finding);

// Likewise, without the requests that hold the first of them up.
void addStuckRanks(const Scene& scene, const Knot& knot, std::span<const RankId> cause, Finding& finding);

}  // namespace mpisim
