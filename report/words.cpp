#include "report/words.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <initializer_list>

namespace mpisim {
namespace {

std::string scaled(double value, std::initializer_list<const char*> units) {
  const auto* unit = units.begin();
  for (; value >= 999.5 && unit + 1 != units.end(); ++unit) value /= 1000;
  return value >= 999.5 ? fmt::format("{:.0f} {}", value, *unit) : fmt::format("{:.3g} {}", value, *unit);
}

}  // namespace

std::vector<std::pair<RankId, RankId>> rankRuns(const std::vector<RankId>& ranks) {
  std::vector<std::pair<RankId, RankId>> runs;
  for (const RankId rank : ranks) {
    if (runs.empty() || rank - 1 > runs.back().second) runs.emplace_back(rank, rank);
    runs.back().second = rank;
  }
  return runs;
}

std::string ranksInWords(const std::vector<RankId>& ranks) {
  if (ranks.empty()) return "";
  if (ranks.size() == 1) return fmt::format("rank {}", ranks[0]);
  std::vector<std::string> parts;
  for (const auto& [first, last] : rankRuns(ranks)) {
    parts.push_back(last - first > 1 ? fmt::format("{}-{}", first, last) : std::to_string(first));
    if (last - first == 1) parts.push_back(std::to_string(last));
  }
  constexpr std::size_t kMostParts = 8;
  if (parts.size() > kMostParts) {
    return fmt::format("ranks {}, {}, {}, ... {} ({})", parts[0], parts[1], parts[2], parts.back(),
                       counted(ranks.size(), "rank"));
  }
  return "ranks " + listInWords(parts);
}

std::string listInWords(const std::vector<std::string>& parts) {
  std::string text;
  for (std::size_t i = 0; i < parts.size(); ++i)
    text += (i == 0 ? "" : i + 1 == parts.size() ? " and " : ", ") + parts[i];
  return text;
}

std::string withCommas(std::uint64_t number) {
  std::string digits = std::to_string(number);
  for (std::size_t at = digits.size(); at > 3; at -= 3) digits.insert(at - 3, ",");
  return digits;
}

std::string counted(std::uint64_t number, std::string_view noun) {
  return fmt::format("{} {}{}", withCommas(number), noun,
                     number == 1            ? ""
                     : noun.ends_with("sh") ? "es"
                                            : "s");
}

std::string durationInWords(Seconds time) {
  return time == 0 ? "0 s" : scaled(time * 1e9, {"ns", "us", "ms", "s"});
}

std::string sizeInWords(std::uint64_t bytes) {
  if (bytes < 1000) return counted(bytes, "byte");
  return scaled(static_cast<double>(bytes) / 1000, {"kB", "MB", "GB", "TB"});
}

}  // namespace mpisim
