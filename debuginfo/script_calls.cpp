// Reads from Python source what is called at a site. In doubt, it says nothing.

#include <algorithm>
#include <cctype>

#include "debuginfo/symbolizer.hpp"
#include "support/text.hpp"

namespace mpisim {
namespace {

// Turns the contents of strings into spaces, and cuts off a comment.
std::string bareCode(std::string_view line) {
  std::string code(line);
  char quote = 0;
  for (std::size_t at = 0; at < code.size(); ++at) {
    if (quote == 0) {
      if (code[at] == '#') return code.substr(0, at);
      if (code[at] == '"' || code[at] == '\'') quote = code[at];
    } else if (code[at] == quote) {
      quote = 0;
    } else {
      if (code[at] == '\\' && at + 1 < code.size()) code[at++] = ' ';
      code[at] = ' ';
    }
  }
  return code;
}

bool isPartOfDottedName(unsigned char letter) {
  return std::isalnum(letter) != 0 || letter == '_' || letter == '.' || letter >= 0x80;
}

// "comm.recv" for comm.recv(source=0), but only "wait" for comm.irecv().wait().
std::string calleeAt(const std::vector<std::string>& lines, const ScriptLine& place) {
  if (place.line < 1 || place.column < 1 || place.endColumn < 1 || place.endLine > std::ssize(lines))
    return "";
  std::string code;
  for (int number = place.line; number <= place.endLine; ++number) {
    std::string_view part = lines[number - 1];
    if (number == place.endLine) part = part.substr(0, place.endColumn - 1);
    if (number == place.line) part.remove_prefix(std::min<std::size_t>(place.column - 1, part.size()));
    code += bareCode(part);
  }
  // The place of such a statement includes its body.
  if (!code.ends_with(')') || startsWithAny(code, {"with ", "for ", "async "})) return "";
  for (int depth = 0; !code.empty();) {
    depth += code.back() == ')' ? 1 : code.back() == '(' ? -1 : 0;
    code.pop_back();
    if (depth == 0) break;
  }
  const std::string_view callee = trimmed(code);
  const std::string name(std::find_if_not(callee.rbegin(), callee.rend(), isPartOfDottedName).base(),
                         callee.end());
  return name.starts_with('.') ? name.substr(1) : name;
}

}  // namespace

std::optional<ScriptCall> Symbolizer::scriptCallAt(Address site) {
  constexpr int kMostCallers = 1000;
  const SourceLine shown = lineOf(site);
  for (int depth = 0; depth < kMostCallers; ++depth) {
    const auto script = std::ranges::find_if(
        scripts_, [site](const Module& each) { return site - each.siteOfLine(0) < each.lines.size(); });
    if (script == scripts_.end()) break;
    const ScriptLine& line = script->lines[site - script->siteOfLine(0)];
    if (line.line == shown.line && line.column == shown.column && line.function == shown.function)
      return ScriptCall{calleeAt(scriptTexts_.lines(shown.file), line), line.line == 0};
    site = line.caller;
  }
  return std::nullopt;
}

}  // namespace mpisim
