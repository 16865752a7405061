#pragma once

#include "simcore/explore/search_path.hpp"

namespace mpisim {

// Tries random schedules for about that much effort, and returns how many it took to their end. They prove
// nothing, but reach what lies far from the natural schedule, which has `naturalChoices`.
std::uint64_t tryAtRandom(SearchPath& path, std::uint64_t seed, std::uint64_t effort,
                          std::uint64_t naturalChoices);

}  // namespace mpisim
