#include "report/call_text.hpp"

#include <algorithm>
#include <cctype>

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

}  // namespace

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
    if (!isNamePart(before) && before != '.' && before != '>' && !isNamePart(text_[at + name.size()]))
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
    if (indexed || argument.starts_with(name + "+")) {
      passing = Passing::WithOffset;
    } else if (argument == name) {
      passing = std::max(passing, Passing::Itself);
    } else {
      otherRoutes |= argument.find("*)") != kNowhere || argument.find("_cast<") != kNowhere;
    }
  }
  return otherRoutes ? Passing::None : passing;
}

}  // namespace mpisim
