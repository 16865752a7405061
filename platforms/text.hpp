// Reading the files and quantities that describe hardware. Everything here throws Refusal.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/text.hpp"

namespace mpisim::platform_text {

// `what` names the file's role in an error.
std::string readFile(const std::string& path, std::string_view what);

// The pieces between any of the separators, trimmed, without the empty ones.
std::vector<std::string_view> split(std::string_view text, std::string_view separators);
bool isOneOf(std::string_view word, std::initializer_list<std::string_view> words);
// In quotes, shortened, and without control characters: fit for a message.
std::string quoted(std::string_view text);

std::optional<int> wholeNumber(std::string_view text);
// `where` begins the error message.
int positiveCount(std::string_view text, std::string_view where);

// In SimGrid's units. A bare number is in seconds, bytes a second or instructions a second.
double parseLatency(std::string_view text, std::string_view where);
double parseBandwidth(std::string_view text, std::string_view where);
double parseSpeed(std::string_view text, std::string_view where);
bool isZero(std::string_view quantity);

}  // namespace mpisim::platform_text
