#include "cli/command.hpp"

#include <climits>
#include <cmath>
#include <cstdio>
#include <cstdlib>

#include "cli/lost_output.hpp"
#include "support/refusal.hpp"
#include "support/text.hpp"

namespace mpisim {
namespace {

// Takes 1e9 as well as 1000000000, and reads 010 as ten. A long double holds every 64-bit number.
long double parseNumber(const std::string& text) {
  char* end = nullptr;
  const long double value = std::strtold(text.c_str(), &end);
  return text.empty() || *end != '\0' ? NAN : value;
}

std::uint64_t parseWhole(const std::string& text, int least, std::uint64_t most) {
  const long double value = parseNumber(text);
  if (!(value >= least) || value != std::floor(value)) {
    throw Refusal("'" + text + "' is not a whole number of " + std::to_string(least) + " or more" +
                  commaAdvice(text));
  }
  if (value > most) throw Refusal(text + " is too large; the most is " + std::to_string(most));
  return static_cast<std::uint64_t>(value);
}

double parsePositive(const std::string& given, const std::string& what) {
  const auto value = static_cast<double>(parseNumber(given));
  if (!(value > 0)) throw Refusal("'" + given + "' is not " + what + " above 0" + commaAdvice(given));
  return value;
}

}  // namespace

int parseCount(const std::string& text) { return static_cast<int>(parseWhole(text, 1, INT_MAX)); }

void Options::text(const std::string& names, std::string& value, const std::string& placeholder,
                   const std::string& help) {
  const auto take = [&value](const std::string& given) {
    if (given.empty()) throw Refusal("its value is empty");
    value = given;
  };
  each(names, take, placeholder, help);
}

void Options::count(const std::string& names, int& value, const std::string& placeholder,
                    const std::string& help) {
  const auto take = [&value](const std::string& given) { value = parseCount(given); };
  each(names, take, placeholder, help);
}

void Options::number(const std::string& names, std::uint64_t& value, const std::string& placeholder,
                     const std::string& help) {
  const auto take = [&value](const std::string& given) { value = parseWhole(given, 0, UINT64_MAX); };
  each(names, take, placeholder, help);
}

void Options::factor(const std::string& names, const std::function<void(double)>& take,
                     const std::string& help) {
  each(
      names, [take](const std::string& given) { take(parsePositive(given, "a number")); }, "FACTOR", help);
}

void Options::seconds(const std::string& names, double& value, const std::string& help) {
  const auto take = [&value](const std::string& given) {
    constexpr double kYears = 1e9;
    value = std::fmin(parsePositive(given, "a number of seconds"), kYears);
  };
  each(names, take, "SECONDS", help);
}

CommandEntry::CommandEntry(const CommandInfo& described, std::unique_ptr<Command> (*factory)())
    : info(described), create(factory) {
  all().push_back(this);
}

std::vector<const CommandEntry*>& CommandEntry::all() {
  static std::vector<const CommandEntry*> entries;
  return entries;
}

void tell(const std::string& text) {
  flushOutput();
  std::fwrite(text.data(), 1, text.size(), stderr);
}

}  // namespace mpisim
