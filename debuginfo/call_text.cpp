#include "debuginfo/call_text.hpp"

#include <algorithm>
#include <cctype>

#include "support/text.hpp"

namespace mpisim {
namespace {

constexpr std::size_t kMostLines = 12;
constexpr std::size_t kNowhere = std::string::npos;

bool isNamePart(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
}

// The first of `wanted` from `at` on that lies in no bracket opened since.
std::size_t findOutsideBrackets(std::string_view text, std::size_t at, std::string_view wanted) {
  for (int depth = 0; at < text.size(); ++at) {
    if (depth == 0 && wanted.find(text[at]) != kNowhere) return at;
    if (text[at] == '(' || text[at] == '[' || text[at] == '{') ++depth;
    if (text[at] == ')' || text[at] == ']' || text[at] == '}') --depth;
  }
  return kNowhere;
}

int openBrackets(std::string_view line, bool isPython) {
  line = withoutComment(line, isPython);
  return std::count(line.begin(), line.end(), '(') - std::count(line.begin(), line.end(), ')');
}

}  // namespace

std::vector<std::string> argumentsOfMpiCall(std::string text) {
  std::erase_if(text, [](char letter) { return letter == ' ' || letter == '\t'; });
  const std::size_t name = text.find("MPI_");
  if (name == kNowhere) return {};
  std::size_t at = std::find_if_not(text.begin() + name, text.end(), isNamePart) - text.begin();
  if (text[at] != '(') return {};
  std::vector<std::string> arguments;
  while (text[at] != ')') {
    const std::size_t end = findOutsideBrackets(text, at + 1, ",)");
    if (end == kNowhere) return {};
    std::string& argument = arguments.emplace_back(text, at + 1, end - at - 1);
    if (argument.starts_with("(void*)")) argument.erase(0, 7);
    at = end;
  }
  return arguments;
}

std::string_view withoutComment(std::string_view line, bool isPython) {
  const std::size_t code = std::min(line.find_first_not_of(" \t"), line.size());
  const auto cutAt = [&](std::initializer_list<const char*> openings) {
    for (const char* opening : openings) line = line.substr(0, line.find(opening, code));
  };
  isPython ? cutAt({" # ", "  #", "\t#"}) : cutAt({" //", " /*", "\t//", "\t/*", " ! "});
  return line.substr(0, line.find_last_not_of(" \t") + 1);
}

std::pair<int, int> statementAround(const std::vector<std::string>& lines, int line, bool isPython) {
  int first = line;
  int last = line;
  int open = openBrackets(lines[line - 1], isPython);
  for (std::size_t added = 1; open != 0 && added < kMostStatementLines; ++added) {
    if (open < 0 && first > 1) {
      open += openBrackets(lines[--first - 1], isPython);
    } else if (open > 0 && last < static_cast<int>(lines.size())) {
      open += openBrackets(lines[++last - 1], isPython);
    }
  }
  return open == 0 ? std::pair(first, last) : std::pair(line, line);
}

CallText CallText::ofFortran(const std::vector<std::string>& source, int line) {
  CallText call({}, 0, 0);
  if (line < 1 || line > static_cast<int>(source.size())) return call;
  const auto [first, last] = statementAround(source, line);
  for (int number = first; number <= last; ++number)
    call.text_ += " " + lowerCase(withoutComment(source[number - 1]));
  return call;
}

CallText::CallText(const std::vector<std::string>& source, int line, int column) {
  for (std::size_t i = line - 1; i < source.size() && i < line - 1 + kMostLines; ++i) {
    std::string_view part = source[i];
    if (text_.empty()) {
      // For C++, GCC gives the column of the bracket and not of the name.
      std::size_t start = std::min<std::size_t>(std::max(column, 1) - 1, part.size());
      while (start > 0 && isNamePart(part[start - 1])) --start;
      part.remove_prefix(start);
    }
    text_.append(part.substr(0, part.find("//"))) += ' ';
  }
  const std::size_t open = text_.find('(');
  const std::size_t close = open < text_.find(';') ? findOutsideBrackets(text_, open + 1, ")") : kNowhere;
  text_.resize(close == kNowhere ? 0 : close + 1);
  mpiArguments_ = argumentsOfMpiCall(text_);
}

bool CallText::mentions(const std::string& name) const {
  for (std::size_t at = 0; (at = text_.find(name, at + 1)) != kNowhere;) {
    const char before = text_[at - 1];
    if (!isNamePart(before) && before != '.' && before != '>' && before != '%' &&
        !isNamePart(text_[at + name.size()]))
      return true;
  }
  return false;
}

Passing CallText::passingOf(const std::string& name) const {
  Passing passing = Passing::None;
  // Another argument may reach into the same block under another type.
  bool otherRoutes = false;
  for (const std::string& argument : mpiArguments_) {
    const bool indexed = argument.starts_with("&" + name + "[") &&
                         findOutsideBrackets(argument, name.size() + 2, "]") == argument.size() - 1;
    if (indexed || argument.starts_with(name + "+") || argument.starts_with(name + ".data()+")) {
      passing = Passing::WithOffset;
    } else if (argument == name || argument == name + ".data()" || argument == "&" + name + ".front()") {
      passing = std::max(passing, Passing::Itself);
    } else {
      otherRoutes |= argument.find("*)") != kNowhere || argument.find("_cast<") != kNowhere;
    }
  }
  return otherRoutes ? Passing::None : passing;
}

}  // namespace mpisim
