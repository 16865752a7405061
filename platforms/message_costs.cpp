#include "platforms/message_costs.hpp"

#include <fmt/core.h>

#include "platforms/text.hpp"
#include "support/refusal.hpp"

namespace mpisim {

BySize BySize::parse(std::string_view text, std::string_view where, Parse parseValue) {
  if (text.find(':') == std::string_view::npos) return parseValue(text, where);
  BySize curve;
  for (const std::string_view point : split(text, " \t\r\n")) {
    const std::size_t colon = point.find(':');
    const std::optional<int> bytes = platform_text::wholeNumber(point.substr(0, colon));
    if (colon == std::string_view::npos || !bytes) {
      throw Refusal(fmt::format("{}: {} is not BYTES:VALUE, such as 1024:300ns, with no space in it", where,
                                platform_text::quoted(point)));
    }
    if (!curve.points_.empty() && *bytes <= curve.points_.back().bytes)
      throw Refusal(fmt::format("{}: the sizes must rise, and {} does not", where, *bytes));
    curve.points_.push_back({static_cast<double>(*bytes), parseValue(point.substr(colon + 1), where)});
  }
  return curve;
}

double BySize::interpolate(std::uint64_t bytes) const {
  const auto size = static_cast<double>(bytes);
  const auto above = std::partition_point(points_.begin(), points_.end(),
                                          [size](const Point& point) { return point.bytes <= size; });
  if (above == points_.begin()) return above->value;
  const Point& below = *(above - 1);
  if (above == points_.end()) return below.value;
  return below.value + (above->value - below.value) * (size - below.bytes) / (above->bytes - below.bytes);
}

}  // namespace mpisim
