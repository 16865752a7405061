#pragma once

#include <string>
#include <string_view>

namespace mpisim {

// A cell that a spreadsheet shows as text: quoted if need be, and never taken for a formula.
inline std::string csvText(std::string_view text) {
  constexpr auto kNotFound = std::string_view::npos;
  const std::size_t start = text.find_first_not_of(" \t\r\n");
  std::string cell = start != kNotFound && std::string_view("=+-@").find(text[start]) != kNotFound ? "'" : "";
  for (const char character : text) cell.append(character == '"' ? 2 : 1, character);
  return text.find_first_of("\",;\t\r\n") == kNotFound ? cell : '"' + cell + '"';
}

}  // namespace mpisim
