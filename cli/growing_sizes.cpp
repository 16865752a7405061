#include "cli/growing_sizes.hpp"

#include <fmt/core.h>

#include <cmath>
#include <optional>

#include "support/refusal.hpp"
#include "support/text.hpp"

namespace mpisim {
namespace {

// A product of numbers and at least one of n, sqrt(n) and cbrt(n).
std::optional<double> sizeOf(std::string_view formula, double cores) {
  double size = 1;
  bool grows = false;
  for (const std::string_view part : split(formula, "*")) {
    const std::string factor = lowerCase(part);
    if (isOneOf(factor, {"n", "sqrt(n)", "cbrt(n)"})) {
      size *= factor == "n" ? cores : factor == "sqrt(n)" ? std::sqrt(cores) : std::cbrt(cores);
      grows = true;
      continue;
    }
    char* end = nullptr;
    size *= std::strtod(factor.c_str(), &end);
    if (*end != '\0') return std::nullopt;
  }
  return grows && size > 0 && std::isfinite(size) ? std::optional(size) : std::nullopt;
}

// With its braces; empty if there is none.
std::string_view firstInBraces(std::string_view text) {
  const std::size_t open = text.find('{');
  const std::size_t close = text.find('}', open);
  return close == std::string_view::npos ? std::string_view() : text.substr(open, close + 1 - open);
}

std::string_view withoutBraces(std::string_view text) { return text.substr(1, text.size() - 2); }

}  // namespace

bool hasGrowingSize(const std::string& argument) {
  const std::string_view size = firstInBraces(argument);
  return !size.empty() && sizeOf(withoutBraces(size), 1);
}

std::string withSizesFor(const std::string& argument, std::int64_t cores) {
  std::string done;
  std::string_view rest = argument;
  for (std::string_view formula; !(formula = firstInBraces(rest)).empty();) {
    const std::optional<double> size = sizeOf(withoutBraces(formula), static_cast<double>(cores));
    if (!size) {
      throw Refusal(std::string(formula) +
                    " is not a size that grows; write one like {1000*n}, {1000*sqrt(n)} or {100*cbrt(n)}");
    }
    done.append(rest.data(), formula.data()).append(fmt::format("{:.0f}", *size));
    rest.remove_prefix(formula.data() + formula.size() - rest.data());
  }
  return done.append(rest);
}

}  // namespace mpisim
