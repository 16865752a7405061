#include "course/marking.hpp"

#include <deque>

#include "course/compiler_messages.hpp"
#include "course/examination.hpp"
#include "course/excerpt.hpp"
#include "course/reproduction.hpp"
#include "support/files.hpp"

namespace mpisim {
namespace {

std::string compileErrorInWords(const std::string& messages) {
  const std::string error = firstErrorIn(messages);
  return "the program does not compile" + (error.empty() ? "" : ": " + error);
}

std::string reasonIn(const TestResult& result) {
  if (result.spots.empty() || result.spots[0].line == 0) return result.summary;
  const std::string place =
      " (" + harmless(fileNameOf(result.spots[0].file)) + ":" + std::to_string(result.spots[0].line) + ")";
  return result.summary + place;
}

std::string messagesForStudent(const Scenario& exercise, const Case& tested, const Built& built) {
  return tested.buildIsSecret ? messagesAbout(exercise.submit, built.messages) : built.messages;
}

class Marking {
 public:
  Marking(const Student& student, const Submission& submission, Workbench& workbench,
          const ScheduleMaker& makeSchedule)
      : submission_(submission),
        exercise_(submission.exercise),
        workbench_(workbench),
        makeSchedule_(makeSchedule),
        marks_{.student = student} {}

  Marks perform() {
    // A build that open and hidden cases share must be made without the hidden ones' files.
    for (const Case& tested : exercise_.cases) {
      if (!tested.buildIsSecret) buildFor(tested);
    }
    for (const Case& tested : exercise_.cases) mark(tested);
    noteCompilerMessages();
    noteFiles();
    // A program shares its process with the simulator, which no sandbox can change.
    const std::string word(trimmed(suspectWordIn(submission_.files)));
    if (marks_.points() > 0 && !word.empty())
      addNote("read this one: '" + word + "' can reach into the simulator");
    return std::move(marks_);
  }

 private:
  const Built& buildFor(const Case& tested) {
    for (const auto& [builder, built] : builds_) {
      if (builder->recipe == tested.recipe) return built;
    }
    return builds_.emplace_back(&tested, workbench_.build(tested)).second;
  }

  void addNote(const std::string& note) { marks_.note += (marks_.note.empty() ? "" : "; ") + harmless(note); }

  void mark(const Case& tested) {
    const Built& built = buildFor(tested);
    TestResult result;
    for (std::size_t index = 0; index < tested.ranks.size() && result.status == Status::Passed; ++index)
      result = examine({&exercise_, &tested, index, true}, built, workbench_);
    const bool passed = result.status == Status::Passed;
    CaseMark mark{.name = tested.name,
                  .points = passed ? tested.points : 0,
                  .possible = tested.points,
                  .status = result.status};
    const bool compiled = !built.executable.empty();
    if (!passed) {
      mark.cause = result.rule;
      mark.reason = compiled ? reasonIn(result) : compileErrorInWords(built.messages);
      mark.failedTest = compiled ? result.name : tested.name;
    }
    if (compiled && tested.hidden) mark.summary = "This case is hidden.";
    if (compiled && !tested.hidden) explain(result, tested, built, mark);
    if (!passed && result.status != Status::Failed && marks_.note.empty()) addNote(result.summary);
    marks_.cases.push_back(std::move(mark));
  }

  void explain(const TestResult& result, const Case& tested, const Built& built, CaseMark& mark) const {
    mark.details = result.detailsBelowSummary();
    if (result.status == Status::Passed) return;
    mark.summary = result.name + ": " + result.summary;
    if (!result.evidence) return;
    mark.details += reproductionOf(result, tested, built, scheduleNameFor(marks_.cases.size()));
    if (!hasSchedule(result)) return;
    ScheduleFile file = makeSchedule_(*result.evidence);
    file.title = result.evidenceTitle;
    file.folder = ".";
    if (!built.product.empty()) {
      file.program = built.product;
      file.fingerprint.clear();
    }
    mark.schedule = scheduleText(file);
  }

  // Once, however many builds there were: the first that failed, or else the first that warned.
  void noteCompilerMessages() {
    for (const auto& [tested, built] : builds_) {
      if (!built.executable.empty()) continue;
      const std::string shown = messagesForStudent(exercise_, *tested, built);
      const std::string text = shown.empty() ? "The error lies in what a hidden case adds to your files.\n"
                                             : messagesToShow(shown);
      return marks_.notices.push_back({"The program does not compile", text, compileErrorInWords(shown)});
    }
    for (const auto& [tested, built] : builds_) {
      const std::string shown = messagesForStudent(exercise_, *tested, built);
      if (!trimmed(shown).empty())
        return marks_.notices.push_back({"Warnings from the build", messagesToShow(shown)});
    }
  }

  void noteFiles() {
    constexpr std::size_t kMostLines = 20;
    std::string lines;
    for (const auto* some : {&submission_.remarks, &submission_.obstacles}) {
      for (const std::string& line : *some) lines += line + "\n";
    }
    if (!lines.empty()) marks_.notices.push_back({"Your files", indentedStart(lines, kMostLines)});
    if (!submission_.obstacles.empty()) addNote(submission_.obstacles.front());
    if (std::ranges::any_of(builds_, [](const auto& one) { return one.second.withoutMakefile; }))
      addNote("the Makefile gave no program, so the sources were compiled without it");
  }

  const Submission& submission_;
  const Scenario& exercise_;
  Workbench& workbench_;
  const ScheduleMaker& makeSchedule_;
  std::deque<std::pair<const Case*, Built>> builds_;
  Marks marks_;
};

}  // namespace

Marks markSubmission(const Student& student, const Submission& submission, Workbench& workbench,
                     const ScheduleMaker& makeSchedule) {
  return Marking(student, submission, workbench, makeSchedule).perform();
}

}  // namespace mpisim
