#pragma once

#include <string>

#include "simcore/base/ids.hpp"

namespace mpisim {

// "rank 3", "ranks 1 and 2", "ranks 0-7, 9 and 12 more". The ranks ascend.
std::string rankList(std::span<const RankId> ranks);
// "1st", "12th".
std::string ordinal(std::uint64_t number);

}  // namespace mpisim
