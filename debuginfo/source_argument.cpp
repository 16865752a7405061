#include "debuginfo/source_argument.hpp"

#include <algorithm>
#include <regex>

#include "debuginfo/call_text.hpp"
#include "support/text.hpp"

namespace mpisim {
namespace {

constexpr std::string_view kWildcard = "any_source";
// Longer lines are generated data, and too much for std::regex.
constexpr std::size_t kLongestLine = 2000;

// In lower case, and empty if the line is a comment.
std::string codeOf(std::string_view line) {
  const std::string_view text = trimmed(withoutComment(line));
  const bool isComment = text.starts_with("//") || text.starts_with("* ") || text.starts_with("! ") ||
                         (text.starts_with("/*") && text.find("*/") >= text.size() - 2);
  return isComment ? "" : lowerCase(text);
}

std::string statementAt(const std::vector<std::string>& file, int line) {
  const auto [first, last] = statementAround(file, line);
  std::string text;
  for (int number = first; number <= last; ++number) text += codeOf(file[number - 1]) + " ";
  return text;
}

// Without spaces. Empty unless the statement has one receive or probe.
std::string sourceArgumentIn(const std::string& statement) {
  static const std::regex kCall(
      R"((?:\bp?mpi_|\.|->)(?:i|m|im)?(sendrecv_replace|sendrecv|recv_init|recv|probe)(?:_c)? *\()");
  if (statement.size() > kLongestLine) return "";
  const std::sregex_iterator call(statement.begin(), statement.end(), kCall);
  if (std::distance(call, std::sregex_iterator()) != 1) return "";
  const std::string name = call->str(1);
  const std::size_t index = name == "probe" ? 0 : name == "sendrecv" ? 8 : name == "sendrecv_replace" ? 5 : 3;
  const std::vector<std::string> arguments = argumentsOfMpiCall("MPI_(" + call->suffix().str());
  std::string argument = index < arguments.size() ? arguments[index] : "";
  // Fortran's mark of a continued line.
  std::erase(argument, '&');
  return argument;
}

bool subtracts(const std::string& expression) {
  static const std::regex kDifference(R"(^[^\[?]*[\w)] *-[^>][^?]*$)");
  static const std::regex kFunctionCall(R"(\b(?!mod\b|modulo\b)\w+ *\()");
  return std::regex_search(expression, kDifference) && !std::regex_search(expression, kFunctionCall);
}

// What the whole file says about the wildcard and about one variable.
struct FileSurvey {
  FileSurvey(const std::vector<std::string>& file, const std::string& variable) {
    static const std::regex kMain(R"(\bmain *\(|^program\b)");
    static const std::regex kOtherText(
        R"(^# *include *(?!.mpif?\.h)("|<boost)|^include *(?!.mpif\.h)|^use +(?!mpi\b|mpi_f08\b|iso_)|^extern\b)");
    const bool isName = std::regex_match(variable, std::regex(R"(\w+)"));
    const std::regex assignment(R"(\b)" + (isName ? variable : "$^") + R"( *=([^=][^;]*))");
    for (std::size_t i = 0; i < file.size(); ++i) {
      const std::string code = codeOf(file[i]);
      if (code.find(kWildcard) != std::string::npos) {
        namesWildcard = true;
        const std::string statement = statementAt(file, static_cast<int>(i) + 1);
        const bool isMacro = statement.starts_with("#") || (i > 0 && trimmed(file[i - 1]).ends_with("\\"));
        keepsWildcard |= isMacro || !sourceArgumentIn(statement).ends_with(kWildcard);
      }
      if (code.size() > kLongestLine) continue;
      hasMain |= std::regex_search(code, kMain);
      needsOtherText |= std::regex_search(code, kOtherText);
      std::smatch assigned;
      if (std::regex_search(code, assigned, assignment))
        variableIsAlwaysDifference = variableIsAlwaysDifference.value_or(true) && subtracts(assigned.str(1));
    }
  }

  bool namesWildcard = false;
  bool keepsWildcard = false;  // in a variable or macro, or passes it to a function
  bool hasMain = false;
  bool needsOtherText = false;
  std::optional<bool> variableIsAlwaysDifference;
};

}  // namespace

bool computesSource(const std::vector<std::string>& file, int line, bool optimised) {
  if (line < 1 || line > std::ssize(file)) return false;
  const std::string statement = statementAt(file, line);
  if (statement.find(kWildcard) != std::string::npos) return false;
  const std::string argument = sourceArgumentIn(statement);
  if (argument.empty()) return false;
  const FileSurvey survey(file, argument);
  // An optimiser may make one call of two.
  if (optimised && survey.namesWildcard) return false;
  if (argument == "-1" || subtracts(argument)) return true;
  if (survey.keepsWildcard) return false;
  return (survey.hasMain && !survey.needsOtherText) || survey.variableIsAlwaysDifference.value_or(false);
}

}  // namespace mpisim
