#include "platforms/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <span>

#include "support/refusal.hpp"

namespace mpisim::platform_text {
namespace {

constexpr std::size_t kLongestQuote = 80;
// Keeps every simulated time finite.
constexpr double kLargestQuantity = 1e30;
constexpr double kSmallestRate = 1e-6;

struct Unit {
  std::string_view name;
  double value;
};

constexpr Unit kNoPrefix[] = {{"", 1}};
constexpr Unit kPrefixes[] = {{"", 1},        {"k", 1e3},     {"K", 1e3},     {"M", 1e6},     {"G", 1e9},
                              {"T", 1e12},    {"P", 1e15},    {"E", 1e18},    {"Z", 1e21},    {"Y", 1e24},
                              {"Ki", 0x1p10}, {"Mi", 0x1p20}, {"Gi", 0x1p30}, {"Ti", 0x1p40}, {"Pi", 0x1p50},
                              {"Ei", 0x1p60}, {"Zi", 0x1p70}, {"Yi", 0x1p80}, {"kilo", 1e3},  {"mega", 1e6},
                              {"giga", 1e9},  {"tera", 1e12}, {"peta", 1e15}, {"exa", 1e18},  {"zeta", 1e21},
                              {"yotta", 1e24}};
constexpr Unit kTimes[] = {{"s", 1},      {"ms", 1e-3}, {"us", 1e-6}, {"µs", 1e-6}, {"ns", 1e-9},
                           {"ps", 1e-12}, {"m", 60},    {"h", 3600},  {"d", 86400}, {"w", 604800}};
constexpr Unit kBandwidths[] = {{"Bps", 1}, {"B/s", 1}, {"bps", 0.125}, {"b/s", 0.125}, {"bit/s", 0.125}};
constexpr Unit kSizes[] = {{"B", 1}};
constexpr Unit kSpeeds[] = {{"f", 1}, {"flops", 1}, {"Hz", 1}};

// Takes the leading number off `text`.
std::optional<double> takeNumber(std::string_view& text) {
  text = trimmed(text);
  if (text.starts_with('+')) text.remove_prefix(1);
  double number = 0;
  const auto result = std::from_chars(text.data(), text.data() + text.size(), number);
  if (result.ec != std::errc()) return std::nullopt;
  text = trimmed(text.substr(result.ptr - text.data()));
  return number;
}

std::optional<double> quantity(std::string_view text, std::span<const Unit> prefixes,
                               std::span<const Unit> units) {
  const std::optional<double> number = takeNumber(text);
  if (!number || text.empty()) return number;
  for (const Unit& unit : units) {
    if (!text.ends_with(unit.name)) continue;
    for (const Unit& prefix : prefixes) {
      if (text.substr(0, text.size() - unit.name.size()) == prefix.name)
        return *number * prefix.value * unit.value;
    }
  }
  return std::nullopt;
}

double inRange(std::optional<double> value, double smallest, std::string_view text, std::string_view where,
               std::string_view expected) {
  if (value && *value >= smallest && *value <= kLargestQuantity) return *value;
  throw Refusal(fmt::format("{}: {} is not {}{}", where, quoted(text), expected, commaAdvice(text)));
}

}  // namespace

std::string quoted(std::string_view text) {
  return fmt::format("'{}{}'", harmless(text.substr(0, kLongestQuote)),
                     text.size() > kLongestQuote ? "..." : "");
}

std::optional<int> wholeNumber(std::string_view text) {
  text = trimmed(text);
  int number = 0;
  const auto result = std::from_chars(text.data(), text.data() + text.size(), number);
  if (result.ec != std::errc() || result.ptr != text.data() + text.size() || number < 0) return std::nullopt;
  return number;
}

int positiveCount(std::string_view text, std::string_view where) {
  const std::optional<int> number = wholeNumber(text);
  if (number && *number > 0) return *number;
  throw Refusal(
      fmt::format("{}: {} is not a whole number of at least 1{}", where, quoted(text), commaAdvice(text)));
}

double parseLatency(std::string_view text, std::string_view where) {
  return inRange(quantity(text, kNoPrefix, kTimes), 0, text, where, "a time, such as 50us or 2ms");
}

double parseBandwidth(std::string_view text, std::string_view where) {
  return inRange(quantity(text, kPrefixes, kBandwidths), kSmallestRate, text, where,
                 "a bandwidth above zero, such as 125MBps (bytes) or 10Gbps (bits)");
}

double parseSpeed(std::string_view text, std::string_view where) {
  return inRange(quantity(text, kPrefixes, kSpeeds), kSmallestRate, text, where,
                 "a speed above zero, such as 2Gf (two billion instructions a second)");
}

double parseSize(std::string_view text, std::string_view where) {
  return inRange(quantity(text, kPrefixes, kSizes), 0, text, where, "a size, such as 48KiB or 32MiB");
}

double parseNumber(std::string_view text, std::string_view where) {
  return inRange(quantity(text, kNoPrefix, {}), 0, text, where, "a number, such as 4 or 2.5");
}

double parseShare(std::string_view text, std::string_view where) {
  const std::optional<double> share = quantity(text, {}, {});
  return inRange(share <= 1.0 ? share : std::nullopt, kSmallestRate, text, where,
                 "a share above 0 and up to 1, such as 0.8");
}

bool isZero(std::string_view quantity) {
  return takeNumber(quantity) == 0.0 && quantity.find_first_of(",0123456789") == std::string_view::npos;
}

std::vector<std::string_view> quantityList(std::string_view text, std::string_view separators,
                                           std::string_view where) {
  std::vector<std::string_view> entries = split(text, separators);
  const auto isBare = [](std::string_view entry) { return takeNumber(entry) && entry.empty(); };
  const bool allBare = std::all_of(entries.begin(), entries.end(), isBare);
  for (std::size_t i = 0; i + 1 < entries.size(); ++i) {
    // A bare rate is in the thousands at least, and does not stand beside one with a unit.
    if (!isBare(entries[i]) || (allBare && entries[i].size() > 3 && entries[i + 1].size() > 3)) continue;
    throw Refusal(
        fmt::format("{}: {} may be one number or a list; write a number without a comma, as in 1.5 or 1500, "
                    "and give each "
                    "entry of a list its unit",
                    where, quoted(text)));
  }
  return entries;
}

}  // namespace mpisim::platform_text
