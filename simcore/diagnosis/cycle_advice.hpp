#pragma once

#include "simcore/diagnosis/knot.hpp"

namespace mpisim {

// How to break a cycle of sends and receives, in terms of the calls that its ranks make.
const char* adviceOnCycle(const Scene& scene, const Knot& knot, std::span<const RankId> cycle);

}  // namespace mpisim
