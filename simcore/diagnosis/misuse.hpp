// Faults that only the core can see, because they lie between ranks.
#pragma once

#include <optional>

#include "simcore/rules/world.hpp"

namespace mpisim {

Place placeAt(RankId rank, const Origin& origin, std::string label);

std::optional<Finding> collectiveMismatch(const Collective& first, const Collective& second);
// For a world in which all ranks have ended.
std::vector<Finding> leftovers(const World& world);
Finding readySendTooEarly(const Message& message);
constexpr std::string_view kOutputDiffers = "output-depends-on-schedule";
// The rank has printed the first `agreed` bytes of `usual`, and then `text` or, if that is empty, no more.
Finding outputDiffers(RankId rank, std::string_view usual, std::size_t agreed, std::string_view text);
Finding nonzeroExit(RankId rank, int status, std::vector<Address> stack);

}  // namespace mpisim
