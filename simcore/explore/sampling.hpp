// Searches that prove nothing, but find the likeliest faults first.
#pragma once

#include "simcore/explore/expedition.hpp"

namespace mpisim {

// Each goes from the expedition's present situation until `enough` says so, and returns how many
// schedules it took to their end.
std::uint64_t tryFewDeviations(Expedition& expedition, int deviations, const std::function<bool()>& enough);
std::uint64_t tryAtRandom(Expedition& expedition, std::uint64_t seed, const std::function<bool()>& enough);

}  // namespace mpisim
