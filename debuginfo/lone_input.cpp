#include "debuginfo/lone_input.hpp"

#include <algorithm>
#include <regex>

#include "debuginfo/call_text.hpp"
#include "support/text.hpp"

namespace mpisim {
namespace {

// Beyond these, std::regex takes too long.
constexpr std::size_t kLongestLineOfCode = 400;
constexpr std::size_t kMostLinesOfCode = 5000;

std::vector<std::string> allMatches(const std::string& text, const std::regex& pattern) {
  return {std::sregex_token_iterator(text.begin(), text.end(), pattern, 1), std::sregex_token_iterator()};
}

struct Reading {
  std::vector<std::string> variables;
  bool ofStandardInput = false;
};

Reading readingIn(const std::string& code) {
  static const std::regex kStandardInput(R"(\b(scanf|cin|stdin)\b|\bread *(\( *[*5] *[,)]|\*))");
  static const std::regex kCall(R"(\b[fs]?scanf *\(|\bfread *\()");
  static const std::regex kAddress(R"([(,] *& *(\w+) *[,)])");
  static const std::regex kStream(R"(\b(cin|\w*(in|file|stream|input)\w*) *>>)");
  static const std::regex kExtracted(R"(>> *([A-Za-z_]\w*)\b(?![.\[]))");
  static const std::regex kStatement(R"(\bread *(?:\([^()]*\)|\* *,)(.*))");
  static const std::regex kListed(R"((?:^|,) *([a-z]\w*) *(?=,|$))");
  static const std::regex kConverted(R"((\w+) *= *(?:std::)?(?:ato[ilf]|strto\w+|sto[ilfd]) *\()");
  Reading reading{.ofStandardInput = std::regex_search(code, kStandardInput)};
  std::smatch list;
  if (std::regex_search(code, kCall)) {
    reading.variables = allMatches(code, kAddress);
  } else if (std::regex_search(code, kStream)) {
    reading.variables = allMatches(code, kExtracted);
  } else if (std::regex_search(code, list, kStatement)) {
    reading.variables = allMatches(list.str(1), kListed);
  } else {
    reading.variables = allMatches(code, kConverted);
  }
  return reading;
}

}  // namespace

LoneInputs::LoneInputs(const std::vector<std::string>& source, bool isFortran) : source_(source) {
  static const std::regex kString(R"("[^"]*"|'[^']*')");
  static const std::regex kRank(R"(mpi_comm_rank *\( *mpi_comm_world *, *&? *(\w+))", std::regex::icase);
  if (source.size() > kMostLinesOfCode) return;
  for (const std::string& line : source) {
    std::string code = std::regex_replace(line.substr(0, kLongestLineOfCode), kString, "\"\"");
    code.resize(std::min({code.size(), code.find(isFortran ? "!" : "//"), code.find("/*")}));
    code_.push_back(isFortran ? lowerCase(code) : code);
    if (std::smatch rank; std::regex_search(code_.back(), rank, kRank)) rankVariable_ = rank.str(1);
  }
  for (std::size_t index = 0; index < code_.size(); ++index) follow(index);
  forgetWhatIsPassedOn();
}

std::vector<std::size_t> LoneInputs::withOpeners(std::size_t index) const {
  std::vector<std::size_t> lines{index};
  std::size_t indent = code_[index].find_first_not_of(" \t");
  while (index-- > 0 && indent > 0) {
    const std::size_t own = code_[index].find_first_not_of(" \t");
    if (own >= indent || code_[index][own] == '#' || trimmed(code_[index]) == "{") continue;
    lines.push_back(index);
    indent = own;
  }
  return lines;
}

bool LoneInputs::isOnlyForRankZero(std::size_t index) const {
  static const std::regex kGuard(R"(\bif *\( *(R *(==|\.eq\.) *(0|root|master|manager)|0 *== *R|! *R) *\))",
                                 std::regex::icase);
  const std::regex rank(R"(\b)" + rankVariable_ + R"(\b)");
  return !rankVariable_.empty() && std::ranges::any_of(withOpeners(index), [&](std::size_t line) {
    return std::regex_search(std::regex_replace(code_[line], rank, "R"), kGuard);
  });
}

void LoneInputs::follow(std::size_t index) {
  static const std::regex kAssignment(R"((?:^|[^.>%\w])([A-Za-z_]\w*) *=(?!=)([^;]*))");
  // A routine of the program's own may wrap the MPI call, and take its argument by reference.
  static const std::regex kDelivery(
      R"((?:bcast|broadcast|share|recv)\w* *\( *(\w+) *(?:\)|, *1 *,|, *[^,]*\)))", std::regex::icase);
  static const std::regex kAddressed(R"([(,)] *& *(\w+) *[,)])");
  const std::string& code = code_[index];
  const Reading reading = readingIn(code);
  for (const std::regex* pattern : {&kDelivery, &kAddressed}) {
    if (reading.variables.empty())
      std::ranges::copy(allMatches(code, *pattern), std::back_inserter(passedOn_));
  }
  if (!reading.variables.empty() && (reading.ofStandardInput || isOnlyForRankZero(index))) {
    for (const std::string& name : reading.variables)
      byDependent_[name] = {name, static_cast<int>(index) + 1};
  }
  if (byDependent_.empty()) return;
  for (std::sregex_iterator each(code.begin(), code.end(), kAssignment); each != std::sregex_iterator();
       ++each) {
    const std::string name = each->str(1);
    if (const std::optional<LoneInput> input = usedIn(each->str(2))) {
      byDependent_.try_emplace(name, *input);
    } else if (byDependent_.contains(name) && byDependent_.at(name).line != static_cast<int>(index) + 1 &&
               !isOnlyForRankZero(index)) {
      passedOn_.push_back(name);  // the other ranks get it in some other way
    }
  }
}

void LoneInputs::forgetWhatIsPassedOn() {
  std::erase_if(byDependent_, [&](const auto& entry) {
    return std::ranges::count(passedOn_, entry.first) + std::ranges::count(passedOn_, entry.second.variable) >
           0;
  });
}

std::optional<LoneInput> LoneInputs::usedIn(const std::string& text) const {
  static const std::regex kName(R"((?:^|[^.%\w])([A-Za-z_]\w*))");
  for (const std::string& name : allMatches(text, kName)) {
    if (std::optional<LoneInput> input = behindVariable(name)) return input;
  }
  return std::nullopt;
}

std::optional<LoneInput> LoneInputs::behindVariable(const std::string& name) const {
  const auto found = byDependent_.find(name);
  return found == byDependent_.end() ? std::nullopt : std::optional(found->second);
}

std::optional<LoneInput> LoneInputs::behindLine(int line) const {
  if (byDependent_.empty() || line < 1 || line > std::ssize(code_)) return std::nullopt;
  const auto [first, last] = statementAround(source_, line);
  if (isOnlyForRankZero(first - 1)) return std::nullopt;
  std::string text;
  for (int number = first; number <= last; ++number) text += code_[number - 1] + " ";
  for (const std::size_t opener : withOpeners(first - 1)) {
    // That of the function declares its parameters, and uses none.
    if (code_[opener].find_first_not_of(" \t") > 0) text += code_[opener] + " ";
  }
  return usedIn(text);
}

}  // namespace mpisim
