#pragma once

#include <array>
#include <string>

#include "simcore/base/ids.hpp"

namespace mpisim {

// "rank 3", "ranks 1 and 2", "ranks 0-7, 9 and 12 more". The ranks ascend.
std::string rankList(std::span<const RankId> ranks);
// "1st", "12th".
std::string ordinal(std::uint64_t number);
// The first lines that differ between two outputs, each in quotation marks or "nothing more".
std::array<std::string, 2> partingLines(std::string_view one, std::string_view other);

}  // namespace mpisim
