// Reading the words and quantities that describe hardware. Everything here throws Refusal.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/text.hpp"

namespace mpisim::platform_text {

// In quotes, shortened, and without control characters: fit for a message.
std::string quoted(std::string_view text);

std::optional<int> wholeNumber(std::string_view text);
// `where` begins the error message.
int positiveCount(std::string_view text, std::string_view where);

// In SimGrid's units. A bare number is in seconds, bytes a second or instructions a second.
double parseLatency(std::string_view text, std::string_view where);
double parseBandwidth(std::string_view text, std::string_view where);
double parseSpeed(std::string_view text, std::string_view where);
double parseSize(std::string_view text, std::string_view where);
double parseNumber(std::string_view text, std::string_view where);
// Above 0, and at most 1.
double parseShare(std::string_view text, std::string_view where);
bool isZero(std::string_view quantity);
// Splits a list of rates, unless a comma in it may be a decimal comma or mark thousands.
std::vector<std::string_view> quantityList(std::string_view text, std::string_view separators,
                                           std::string_view where);

}  // namespace mpisim::platform_text
