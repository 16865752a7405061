#include "report/words.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <clocale>
#include <cwchar>
#include <cwctype>
#include <initializer_list>
#include <numeric>

namespace mpisim {
namespace {

std::string scaled(double value, std::initializer_list<const char*> units) {
  const auto* unit = units.begin();
  for (; value >= 999.5 && unit + 1 != units.end(); ++unit) value /= 1000;
  return value >= 999.5 ? fmt::format("{:.0f} {}", value, *unit) : fmt::format("{:.3g} {}", value, *unit);
}

std::size_t editDistance(std::string_view one, std::string_view other) {
  std::vector<std::size_t> row(other.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : one) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 1; i < row.size(); ++i) {
      const std::size_t replaced = diagonal + (letter == other[i - 1] ? 0 : 1);
      diagonal = std::exchange(row[i], std::min({replaced, row[i] + 1, row[i - 1] + 1}));
    }
  }
  return row.back();
}

}  // namespace

std::string harmless(std::string_view text) {
  static const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  const locale_t previous = uselocale(utf8);
  std::string result;
  while (!text.empty()) {
    std::mbstate_t state{};
    wchar_t character = 0;
    const std::size_t size = std::mbrtowc(&character, text.data(), text.size(), &state);
    const bool shown = size <= text.size() && (character == L'\t' || std::iswprint(character) != 0);
    result += shown ? std::string(text.substr(0, size))
                    : fmt::format("\\x{:02x}", static_cast<unsigned char>(text[0]));
    text.remove_prefix(shown ? size : 1);
  }
  uselocale(previous);
  return result;
}

std::vector<std::string_view> linesOf(std::string_view text) {
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    lines.push_back(text.substr(0, text.find_first_of("\r\n")));
    text.remove_prefix(lines.back().size());
    text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<std::size_t>(1, text.size()));
  }
  return lines;
}

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  return text.substr(0, text.find_last_not_of(" \t") + 1);
}

std::string lowerCase(std::string_view text) {
  std::string result(text);
  for (char& letter : result) letter = std::tolower(static_cast<unsigned char>(letter));
  return result;
}

std::string shellWord(const std::string& word) {
  const auto plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || std::string_view("_-+=./:,@").find(letter) != std::string_view::npos;
  };
  if (!word.empty() && std::all_of(word.begin(), word.end(), plain)) return word;
  std::string quoted = "'";
  for (const char letter : word) quoted += letter == '\'' ? std::string("'\\''") : std::string(1, letter);
  return quoted + "'";
}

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

std::string closestWord(std::string_view word, const std::vector<std::string>& candidates) {
  std::string closest;
  std::size_t best = std::max<std::size_t>(2, word.size() / 3) + 1;
  for (const std::string& candidate : candidates) {
    const bool part = word.size() > 3 && candidate.find(word) != std::string::npos;
    const std::size_t distance = part ? 1 : editDistance(word, candidate);
    if (distance >= best) continue;
    best = distance;
    closest = candidate;
  }
  return closest;
}

}  // namespace mpisim
