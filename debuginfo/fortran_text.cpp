#include "debuginfo/fortran_text.hpp"

#include <algorithm>
#include <cctype>

#include "support/text.hpp"

namespace mpisim {
namespace {

// The standard's limit.
constexpr int kMostContinuations = 255;

struct FortranLine {
  std::string code;  // empty for a comment
  bool continuesEarlier = false;
  bool goesOn = false;
  bool isDirective = false;
};

std::string withoutBlanksAndTexts(std::string_view text) {
  std::string code;
  char quote = 0;
  for (const char letter : text) {
    if (quote != 0 && letter != quote) continue;
    if (letter == '!') break;
    if (letter == '\'' || letter == '"') quote = quote == 0 ? letter : '\0';
    if (std::isspace(static_cast<unsigned char>(letter)) == 0) code += letter;
  }
  // A string that goes on in the next line leaves a bracket open, so that no call is found.
  return quote != 0 ? code + "(((" : lowerCase(code);
}

FortranLine fixedFormLine(std::string_view text, bool longLines) {
  constexpr std::size_t kLabelColumns = 6;
  constexpr std::size_t kStatementColumns = 66;
  if (text.find_first_of("cC*") == 0) return {};
  std::size_t start = text.substr(0, kLabelColumns).find('\t') + 1;
  bool continues = false;
  if (start > 0) {
    continues = text.find_first_of("123456789", start) == start;
    start += continues ? 1 : 0;
  } else if (text.size() >= kLabelColumns && text.find('!') >= kLabelColumns - 1) {
    start = kLabelColumns;
    continues = text[start - 1] != ' ' && text[start - 1] != '0';
  }
  return {withoutBlanksAndTexts(text.substr(start, longLines ? text.size() : kStatementColumns)), continues};
}

FortranLine readFortranLine(std::string_view text, FortranForm form) {
  if (text.starts_with('#')) return {.code = "#", .isDirective = true};
  if (form.fixed) return fixedFormLine(text, form.longLines);
  FortranLine line{withoutBlanksAndTexts(text)};
  line.goesOn = line.code.ends_with('&');
  line.continuesEarlier = line.code.starts_with('&');
  return line;
}

}  // namespace

std::string fortranStatementsAt(const std::vector<std::string>& source, int line, FortranForm form) {
  if (line < 1 || line > std::ssize(source)) return "";
  const FortranLine start = readFortranLine(source[line - 1], form);
  std::string text = start.code;
  for (const int step : {-1, 1}) {
    FortranLine edge = start;
    for (int at = line - 1 + step;
         at >= 0 && at < std::ssize(source) && std::abs(at - line) <= kMostContinuations; at += step) {
      FortranLine next = readFortranLine(source[at], form);
      if (next.code.empty()) continue;
      const bool joined =
          step < 0 ? next.goesOn || edge.continuesEarlier : edge.goesOn || next.continuesEarlier;
      if (joined && next.isDirective) return "";
      if (!joined) break;
      text.insert(step < 0 ? 0 : text.size(), next.code);
      edge = std::move(next);
    }
  }
  std::erase(text, '&');
  return text;
}

std::vector<std::string> splitOutsideBrackets(std::string_view text, std::string_view separators) {
  std::vector<std::string> parts(1);
  int depth = 0;
  for (const char letter : text) {
    if (letter == '(' || letter == '[') ++depth;
    if (letter == ')' || letter == ']') --depth;
    if (depth == 0 && separators.find(letter) != std::string_view::npos) {
      parts.emplace_back();
    } else {
      parts.back() += letter;
    }
  }
  return parts;
}

}  // namespace mpisim
