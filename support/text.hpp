// Text as people save and type it.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

namespace mpisim {

// Valid UTF-8 in which every control character but the tab is spelled out, as in \x1b.
std::string harmless(std::string_view text);
bool isUtf8(std::string_view text);

constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
std::string_view withoutByteOrderMark(std::string_view text);
// A text file's content without its byte-order mark. Throws Refusal, which starts with `name`, for UTF-16.
std::string_view plainText(std::string_view content, const std::string& name);
// The same for a program's input, which may be binary: that passes untouched.
std::string_view plainInput(std::string_view content, const std::string& name);

// Splits at line ends of either kind, and drops a byte-order mark.
std::vector<std::string_view> linesOf(std::string_view text);
std::string_view trimmed(std::string_view text);
std::string lowerCase(std::string_view text);
std::string upperCase(std::string_view text);
inline bool isOneOf(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::find(words.begin(), words.end(), word) != words.end();
}
inline bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}
inline bool containsAny(std::string_view text, std::initializer_list<std::string_view> parts) {
  return std::any_of(parts.begin(), parts.end(), [&](auto part) { return contains(text, part); });
}
inline bool startsWithAny(std::string_view text, std::initializer_list<std::string_view> starts) {
  return std::any_of(starts.begin(), starts.end(), [&](auto start) { return text.starts_with(start); });
}
// The pieces between any of the separators, trimmed, without the empty ones.
std::vector<std::string_view> split(std::string_view text, std::string_view separators);
// As one word for any POSIX shell, in printable characters only. `quote` is ' or ".
std::string shellWord(const std::string& word, char quote = '\'');

// For the end of a message that refuses a number: advice if it has a comma between digits, or else nothing.
std::string commaAdvice(std::string_view number);
// Throws Refusal where a comma in a list of whole numbers may be meant to mark thousands, as in 1,024.
// `where` begins the message.
void refuseThousandsCommas(std::string_view list, const std::string& where);

// The candidate that `word` is most likely a slip for; empty if none is close.
std::string closestWord(std::string_view word, const std::vector<std::string>& candidates);

}  // namespace mpisim
