#include "simcore/diagnosis/wording.hpp"

#include <fmt/core.h>

#include <vector>

#include <algorithm>

namespace mpisim {

std::string rankList(std::span<const RankId> ranks) {
  constexpr std::size_t kMostParts = 6;
  std::vector<std::string> parts;
  std::size_t next = 0;
  while (next < ranks.size() && parts.size() < kMostParts) {
    std::size_t last = next;
    while (last + 1 < ranks.size() && ranks[last + 1] == ranks[last] + 1) ++last;
    if (last < next + 2) last = next;
    parts.push_back(last == next ? std::to_string(ranks[next])
                                 : fmt::format("{}-{}", ranks[next], ranks[last]));
    next = last + 1;
  }
  if (next < ranks.size()) parts.push_back(fmt::format("{} more", ranks.size() - next));
  std::string text = ranks.size() == 1 ? "rank " : "ranks ";
  for (std::size_t i = 0; i < parts.size(); ++i) {
    if (i > 0) text += i + 1 == parts.size() ? " and " : ", ";
    text += parts[i];
  }
  return text;
}

std::string ordinal(std::uint64_t number) {
  const std::uint64_t last = number % 100 / 10 == 1 ? 0 : number % 10;
  return std::to_string(number) + (last == 1 ? "st" : last == 2 ? "nd" : last == 3 ? "rd" : "th");
}

std::array<std::string, 2> partingLines(std::string_view one, std::string_view other) {
  const std::size_t same = std::ranges::mismatch(one, other).in1 - one.begin();
  const std::size_t start = same == 0 ? 0 : one.rfind('\n', same - 1) + 1;
  const auto line = [start](std::string_view output) {
    constexpr std::size_t kLongest = 120;
    if (start >= output.size()) return std::string("nothing more");
    return fmt::format("\"{}\"", output.substr(start, std::min(output.find('\n', start) - start, kLongest)));
  };
  return {line(one), line(other)};
}

}  // namespace mpisim
