// Small pieces of text that reports are made of.
#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "simcore/base/ids.hpp"

namespace mpisim {

// The first and last rank of each unbroken run. `ranks` is ascending.
std::vector<std::pair<RankId, RankId>> rankRuns(const std::vector<RankId>& ranks);
// "rank 3", "ranks 0-2 and 7", "ranks 1, 3, 5, ... 9999 (5,000 ranks)"
std::string ranksInWords(const std::vector<RankId>& ranks);

// "a, b and c"
std::string listInWords(const std::vector<std::string>& parts);
std::string withCommas(std::uint64_t number);
// "1 schedule", "1,200 schedules"
std::string counted(std::uint64_t number, std::string_view noun);
// "12.5 ms"
std::string durationInWords(Seconds time);
// "3.2 MB"
std::string sizeInWords(std::uint64_t bytes);

}  // namespace mpisim
