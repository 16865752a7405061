// Faults that only the core can see, because they lie between ranks.
#pragma once

#include "simcore/ranks/rank_host.hpp"
#include "simcore/rules/world.hpp"

namespace mpisim {

Place placeAt(RankId rank, const Origin& origin, std::string label);

Finding collectiveMismatch(const Collective& first, const Collective& second);
// For a world in which all ranks have ended.
std::vector<Finding> leftovers(const World& world);
Finding readySendTooEarly(const Message& message);
constexpr std::string_view kOutputDiffers = "output-depends-on-schedule";
// The rank has printed the first `agreed` bytes of `usual`, and then `text` or, if that is empty, no more.
Finding outputDiffers(RankId rank, std::string_view usual, std::size_t agreed, std::string_view text);
// For the rank that has just ended: its crash, or its exit with a status other than 0.
std::optional<Finding> failureOf(RankHost& host, RankId rank, Stop stop);

}  // namespace mpisim
