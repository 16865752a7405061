#pragma once

#include "report/words.hpp"
#include "support/text.hpp"

namespace mpisim {

// The start of any text, indented and fit to show.
inline std::string indentedStart(const std::string& text, std::size_t mostLines) {
  constexpr std::size_t kLongestLine = 300;
  const std::vector<std::string_view> lines = linesOf(text);
  std::string shown;
  for (std::size_t i = 0; i < std::min(lines.size(), mostLines); ++i)
    shown +=
        "  " + harmless(lines[i].substr(0, kLongestLine)) + (lines[i].size() > kLongestLine ? "...\n" : "\n");
  if (lines.size() > mostLines) shown += "  and " + counted(lines.size() - mostLines, "more line") + "\n";
  return shown;
}

// Nothing, not even the heading, if the text is blank.
inline std::string excerpt(const std::string& heading, const std::string& text) {
  return trimmed(text).empty() ? "" : heading + "\n" + indentedStart(text, 20);
}

}  // namespace mpisim
