// The result of one test: one case of a scenario on one number of ranks.
#pragma once

#include "course/rule_descriptions.hpp"
#include "course/workbench.hpp"

namespace mpisim {

enum class Status : std::uint8_t {
  Passed,
  Failed,
  Incomplete,  // nothing was wrong in as much as could be tried
  Untested,    // the file is bad, the program does not compile, or mpisim refused it
};

struct TestResult {
  std::string file;  // the scenario's
  int line = 1;
  std::string name;
  Status status = Status::Passed;
  std::string rule;     // the finding's code, or the kind of expectation that was not met
  std::string summary;  // one line
  std::string details;  // whole lines, ready to show
  std::vector<Spot> spots;
  std::optional<Trial> evidence;  // its schedule shows the finding or the wrong output
  std::string evidenceTitle;

  // A finding opens with the words of its summary, which need not be shown twice.
  std::string detailsBelowSummary() const {
    const std::size_t end = details.find('\n');
    return end != std::string::npos && summary.ends_with(details.substr(0, end)) ? details.substr(end + 1)
                                                                                 : details;
  }
};

// "passed", "failed", "incomplete" or "untested"
const char* statusName(Status status);

std::string junitXml(const std::vector<TestResult>& results);
std::string sarifJson(const std::vector<TestResult>& results, const LessonSource& lessonOf);

}  // namespace mpisim
