// Searches that prove nothing, but find the likeliest faults first.
#pragma once

#include "simcore/explore/search_path.hpp"

namespace mpisim {

// Each goes from the path's present state until `enough` says so, and returns how many
// schedules it took to their end.
std::uint64_t tryFewDeviations(SearchPath& path, int deviations, const std::function<bool()>& enough);
std::uint64_t tryAtRandom(SearchPath& path, std::uint64_t seed, const std::function<bool()>& enough);

}  // namespace mpisim
