#include "course/output_line.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <cmath>

#include "support/refusal.hpp"
#include "support/text.hpp"

namespace mpisim {
namespace {

using Number = OutputLine::Number;

constexpr std::string_view kAnyNumber = "<number>";
constexpr std::size_t kLongestQuoted = 120;

bool isDigit(std::string_view text, std::size_t at) {
  return at < text.size() && text[at] >= '0' && text[at] <= '9';
}

// 0 if the text does not start with one. Fortran writes exponents with a D too.
std::size_t lengthOfNumber(std::string_view text) {
  const auto isOneOf = [text](std::size_t at, std::string_view letters) {
    return at < text.size() && letters.find(text[at]) != std::string_view::npos;
  };
  const auto afterDigits = [text](std::size_t at) {
    while (isDigit(text, at)) ++at;
    return at;
  };
  const std::size_t start = isOneOf(0, "+-") ? 1 : 0;
  std::size_t end = afterDigits(start);
  if (isOneOf(end, ".") && isDigit(text, end + 1)) end = afterDigits(end + 1);
  if (end == start) return 0;
  const std::size_t exponent = end + (isOneOf(end + 1, "+-") ? 2 : 1);
  return isOneOf(end, "eEdD") && isDigit(text, exponent) ? afterDigits(exponent) : end;
}

Number numberOf(std::string_view text) {
  constexpr std::size_t kExactDigits = 18;
  std::string spelled = lowerCase(text);
  std::replace(spelled.begin(), spelled.end(), 'd', 'e');
  const long double value = std::strtold(spelled.c_str(), nullptr);
  const bool longWhole = text.size() > kExactDigits && spelled.find_first_of(".e") == std::string::npos;
  return {.value = value, .digits = longWhole || std::isinf(value) ? text : std::string_view()};
}

bool isLetter(char letter) {
  const auto byte = static_cast<unsigned char>(letter);
  return std::isalpha(byte) != 0 || letter == '_' || byte >= 0x80;
}

// `offsets` gets the place in the text of each character of the words, and of their end.
OutputLine takeApart(std::string_view text, bool expected, std::vector<std::size_t>* offsets = nullptr) {
  OutputLine line{.text = text};
  std::size_t at = 0;
  const auto add = [&](char letter) {
    line.words += letter;
    if (offsets != nullptr) offsets->push_back(at);
  };
  bool inWord = false;
  while (at < text.size()) {
    const std::string_view rest = text.substr(at);
    const bool any = expected && rest.starts_with(kAnyNumber);
    const bool mayBeNumber = !inWord || isDigit(rest, 0);
    if (const std::size_t length = any ? kAnyNumber.size() : mayBeNumber ? lengthOfNumber(rest) : 0) {
      add('\n');
      line.numbers.push_back(any ? Number{.any = true} : numberOf(rest.substr(0, length)));
      if (inWord) line.numbers.back().inWord = rest.substr(0, length);
      at += length;
      inWord = true;
      continue;
    }
    if (isLetter(rest[0]) && !inWord && !line.words.empty() && isLetter(line.words.back())) add(' ');
    if (rest[0] != ' ' && rest[0] != '\t') add(rest[0]);
    inWord = isLetter(rest[0]);
    ++at;
  }
  if (offsets != nullptr) offsets->push_back(at);
  return line;
}

bool areEqual(const Number& wanted, const Number& got, const OutputRules& rules) {
  if (wanted.any) return true;
  if (!wanted.inWord.empty() && !got.inWord.empty()) return wanted.inWord == got.inWord;
  const long double allowed =
      std::max<long double>(rules.tolerance, rules.relativeTolerance * std::fabs(wanted.value));
  if (allowed == 0 || std::isinf(wanted.value)) {
    return wanted.value == got.value &&
           (wanted.digits.empty() || got.digits.empty() || wanted.digits == got.digits);
  }
  // A difference of exactly the tolerance passes, though neither is exact in binary.
  return std::fabs(wanted.value - got.value) <= allowed * (1 + 1e-9L);
}

bool continuesCharacter(char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80; }

std::size_t startOfCharacter(std::string_view text, std::size_t at) {
  at = std::min(at, text.size());
  while (at > 0 && at < text.size() && continuesCharacter(text[at])) --at;
  return at;
}

std::size_t countCharacters(std::string_view text) {
  return text.size() - std::ranges::count_if(text, continuesCharacter);
}

// The part of a line around one place in it.
struct Surroundings {
  Surroundings(std::string_view text, std::size_t place, std::size_t mostBefore, std::size_t mostAfter) {
    const std::size_t at = startOfCharacter(text, place);
    const std::size_t start = startOfCharacter(text, at - std::min(at, mostBefore));
    const std::size_t end = startOfCharacter(text, at + mostAfter);
    before = (start > 0 ? "..." : "") + harmless(text.substr(start, at - start));
    after = harmless(text.substr(at, end - at)) + (end < text.size() ? "..." : "");
    std::ranges::replace(before, '\t', ' ');
  }

  std::string quoted() const { return "'" + before + after + "'"; }

  std::string before;
  std::string after;
};

}  // namespace

std::shared_ptr<const re2::RE2> compilePattern(const std::string& pattern) {
  auto compiled = std::make_shared<const RE2>(pattern, RE2::Quiet);
  if (!compiled->ok())
    throw Refusal("'" + pattern + "' is not a regular expression (" + compiled->error() + ")");
  return compiled;
}

void requireValidPatternsIn(const std::string& expected) {
  for (const std::string_view line : linesOf(expected))
    OutputLine::expected(trimmed(line), {.patterns = true});
}

OutputLine OutputLine::printed(std::string_view text) { return takeApart(text, false); }

OutputLine OutputLine::expected(std::string_view text, const OutputRules& rules) {
  if (!rules.patterns || text.size() < 3 || !text.starts_with('/') || !text.ends_with('/'))
    return takeApart(text, true);
  return {.text = text, .pattern = compilePattern(std::string(text.substr(1, text.size() - 2)))};
}

bool OutputLine::holds(const re2::RE2& sought) const {
  return RE2::PartialMatch({text.data(), text.size()}, sought);
}

bool OutputLine::accepts(const OutputLine& got, const OutputRules& rules) const {
  if (pattern) return got.holds(*pattern);
  return words == got.words &&
         std::equal(numbers.begin(), numbers.end(), got.numbers.begin(),
                    [&rules](const Number& one, const Number& other) { return areEqual(one, other, rules); });
}

std::size_t OutputLine::lengthInCommon(const OutputLine& got, const OutputRules& rules) const {
  std::size_t length = 0;
  for (std::size_t number = 0; length < std::min(words.size(), got.words.size()); ++length) {
    if (words[length] != got.words[length]) break;
    if (words[length] != '\n') continue;
    if (!areEqual(numbers[number], got.numbers[number], rules)) break;
    ++number;
  }
  return length;
}

std::string OutputLine::quoted() const { return Surroundings(text, 0, 0, kLongestQuoted).quoted(); }

OutputComparison describeDifference(const OutputLine& wanted, const OutputLine& got,
                                    const OutputRules& rules) {
  constexpr std::size_t kContext = 30;
  const std::size_t common = wanted.lengthInCommon(got, rules);
  const auto placeIn = [common](const OutputLine& line, bool expected) {
    std::vector<std::size_t> offsets;
    takeApart(line.text, expected, &offsets);
    return offsets[common];
  };
  const std::size_t place = placeIn(got, false);
  const Surroundings one(wanted.text, placeIn(wanted, true), kContext, kContext);
  const Surroundings other(got.text, place, kContext, kContext);
  if (std::max(wanted.text.size(), got.text.size()) <= kContext)
    return {OutputComparison::Fit::No, "expected the line " + wanted.quoted() + ", but got " + got.quoted()};

  const std::size_t column = std::max(countCharacters(one.before), countCharacters(other.before));
  const auto row = [column](const char* label, const Surroundings& part) {
    return fmt::format("  {:>8} | {}{}{}\n", label, std::string(column - countCharacters(part.before), ' '),
                       part.before, part.after);
  };
  return {
      OutputComparison::Fit::No,
      fmt::format("expected the line {}, but got {}, which differs at character {}", one.quoted(),
                  other.quoted(), countCharacters(got.text.substr(0, place)) + 1),
      row("expected", one) + row("got", other) + fmt::format("  {:8} | {}^\n", "", std::string(column, ' '))};
}

}  // namespace mpisim
