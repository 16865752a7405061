#include "course/rule_descriptions.hpp"

#include <algorithm>
#include <array>

#include "support/text.hpp"

namespace mpisim {
namespace {

struct Expectation {
  std::string_view rule;
  const char* title;
  const char* summary;
  const char* remedy;
};

constexpr Expectation kExpectations[] = {
    {"bad-scenario", "The scenario file has a mistake",
     "The file could not be read as a scenario, so none of its cases ran.",
     "Correct the line that the message names."},
    {"compile-error", "The program does not compile",
     "The compiler or linker rejected the program, so it was not run.",
     "Correct the compiler's first error, then test again."},
    {"forbidden-call", "The program uses a forbidden call", "The scenario rules this MPI call out.",
     "Build what the call does from the calls that are allowed."},
    {"incomplete", "The test was not finished",
     "Nothing was wrong in as much as could be tried, but a limit ended the test early.",
     "Use a smaller input or fewer ranks, or raise the limit that the message names."},
    {"missing-finding", "An expected finding is missing",
     "The case expects a fault or warning that the program does not show.",
     "If the program has been repaired, change what the case expects."},
    {"not-tested", "The program could not be tested",
     "mpisim refused the job, so nothing is known about the program.",
     "Remove the cause that the message names."},
    {"over-limit", "A run is outside a limit",
     "A timed run does not keep to a limit of the scenario, such as on its time or messages.",
     "Run the program with `mpisim run --summary` to see where its time and messages go."},
    {"required-call", "The program lacks a required call",
     "The scenario requires an MPI call that the program does not use.",
     "Use the call that the message names."},
    {"stale-schedule", "A stored schedule no longer fits",
     "The program has changed, and the schedule no longer shows what it was stored for.",
     "Write it anew with `mpisim test --update-schedules`, or remove it."},
    {"wrong-file", "The program writes a wrong file",
     "A file that the program writes is missing, or is not the expected one.",
     "Compare the file with the expected one where the message says that they part."},
    {"wrong-output", "The program's output is wrong",
     "In some schedule that MPI allows, the program does not print what is expected.",
     "Replay the saved schedule with `mpisim replay`. If only some schedules fail, the output depends on the "
     "order of messages."},
};

// Its examples begin with a line that is meant for their tests.
RuleDescription ofLesson(const std::string& markdown) {
  const std::vector<std::string_view> lines = linesOf(markdown);
  RuleDescription description{.title = std::string(lines.front().substr(2))};
  for (auto line = lines.begin() + 2; line < lines.end() && !line->empty(); ++line)
    description.summary += (description.summary.empty() ? "" : " ") + std::string(*line);
  for (const std::string_view line : lines) {
    if (line.find(" expect: ") == std::string_view::npos) description.help += std::string(line) + "\n";
  }
  return description;
}

}  // namespace

RuleDescription describeRule(const std::string& rule, const LessonSource& lessonOf) {
  if (const std::string lesson = lessonOf(rule); !lesson.empty()) return ofLesson(lesson);
  const auto* known = std::ranges::find(kExpectations, rule, &Expectation::rule);
  if (known == std::end(kExpectations))
    return {"A test failed: " + rule, "The program does not meet what its scenario expects.",
            "Run `mpisim test` to see the whole report."};
  return {known->title, known->summary, std::string(known->summary) + " " + known->remedy};
}

}  // namespace mpisim
