// One line of output, taken apart so that spacing and the spelling of numbers make no difference.
#pragma once

#include <memory>
#include <string_view>

#include "course/output_match.hpp"

namespace re2 {
class RE2;
}

namespace mpisim {

// Throws Refusal if it is no regular expression.
std::shared_ptr<const re2::RE2> compilePattern(const std::string& pattern);
// Likewise for each line between slashes.
void requireValidPatternsIn(const std::string& expected);

struct OutputLine {
  struct Number {
    long double value = 0;
    bool any = false;
    std::string_view digits;  // if there are too many for `value` to tell apart
    std::string_view inWord;  // its spelling, if it follows a letter as in "node07"

    bool operator<(const Number& other) const { return value < other.value; }
  };

  static OutputLine printed(std::string_view text);
  static OutputLine expected(std::string_view text, const OutputRules& rules);

  bool holds(const re2::RE2& sought) const;
  // These two are for an expected line.
  bool accepts(const OutputLine& got, const OutputRules& rules) const;
  std::size_t lengthInCommon(const OutputLine& got, const OutputRules& rules) const;

  // In quotes, and cut if it is long.
  std::string quoted() const;

  std::string_view text;
  std::string words;  // with a line end in place of each number, and spaces only between letters
  std::vector<Number> numbers;
  std::shared_ptr<const re2::RE2> pattern;  // in place of those two
};

// Quotes both lines around the first place at which they part.
OutputComparison describeDifference(const OutputLine& wanted, const OutputLine& got,
                                    const OutputRules& rules);

}  // namespace mpisim
