// Text as people save and type it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace mpisim {

// Valid UTF-8 in which every control character but the tab is spelled out, as in \x1b.
std::string harmless(std::string_view text);
// Splits at line ends of either kind, and drops a byte-order mark.
std::vector<std::string_view> linesOf(std::string_view text);
std::string_view trimmed(std::string_view text);
std::string lowerCase(std::string_view text);
// As one word for a shell.
std::string shellWord(const std::string& word);

// The candidate that `word` is most likely a slip for; empty if none is close.
std::string closestWord(std::string_view word, const std::vector<std::string>& candidates);

}  // namespace mpisim
