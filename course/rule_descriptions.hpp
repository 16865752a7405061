#pragma once

#include <functional>
#include <string>

namespace mpisim {

// What a TestResult's rule means, for tools that list rules apart from results.
struct RuleDescription {
  std::string title;
  std::string summary;  // one paragraph
  std::string help;     // Markdown
};

// Gives the Markdown of a finding's lesson, or nothing for a rule that is no finding's code.
using LessonSource = std::function<std::string(const std::string& rule)>;

RuleDescription describeRule(const std::string& rule, const LessonSource& lessonOf);

}  // namespace mpisim
