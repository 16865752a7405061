// The pieces of assembly text.
#pragma once

#include <algorithm>
#include <initializer_list>
#include <string_view>

#include "support/text.hpp"

namespace mpisim::rewriting {

inline constexpr std::size_t nowhere = std::string_view::npos;
using Names = std::initializer_list<std::string_view>;

// With its line end.
inline std::string_view takeLine(std::string_view& text) {
  const std::string_view line = text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1);
  text.remove_prefix(line.size());
  return line;
}

inline std::string_view takeWord(std::string_view& text) {
  const std::string_view word = text.substr(0, text.find_first_of(" \t;"));
  text.remove_prefix(std::min(text.find_first_not_of(" \t;", word.size()), text.size()));
  return word;
}

inline std::string_view unindented(std::string_view line) {
  const std::size_t start = line.find_first_not_of(" \t\n");
  return start == nowhere ? std::string_view()
                          : line.substr(start, line.find_last_not_of(" \t\n") + 1 - start);
}

// The name of the label that a line defines, or nothing.
inline std::string_view labelIn(std::string_view text) {
  const std::string_view word = takeWord(text);
  return word.ends_with(':') && !word.starts_with('#') ? word.substr(0, word.size() - 1) : "";
}

inline bool isLocal(std::string_view label) { return label.starts_with(".L"); }

// Of a label in a data section: whether a compiler made it for the cases of a switch.
inline bool isJumpTable(std::string_view label) {
  return label.starts_with(".LJTI") ||
         (isLocal(label) && label.find_first_not_of("0123456789", 2) == nowhere);
}

}  // namespace mpisim::rewriting
