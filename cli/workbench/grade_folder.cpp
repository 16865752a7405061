#include "cli/workbench/grade_folder.hpp"

#include <fmt/core.h>

#include <cstdio>
#include <filesystem>

#include "cli/command.hpp"
#include "course/class_tables.hpp"
#include "report/words.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace mpisim {
namespace {

constexpr const char* kMarks = "marks.csv";
constexpr const char* kMoodle = "moodle.csv";
constexpr const char* kCanvas = "canvas.csv";
constexpr const char* kSummary = "summary.txt";

}  // namespace

GradeFolder::GradeFolder(std::string path, bool single, const Scenario& exercise)
    : path_(std::move(path)), single_(single), exercise_(exercise) {}

std::string GradeFolder::marksPath() const { return joinPaths(path_, kMarks); }

OutputFile GradeFolder::outputFor(const Student& student, const std::string& name, OutputKind kind) const {
  const std::string folder = single_ ? path_ : joinPaths(joinPaths(path_, "students"), student.label);
  return {"--out", std::move(kind), joinPaths(folder, name), true};
}

OutputFile GradeFolder::feedbackFor(const Student& student) const {
  return outputFor(student, "feedback.html", output_kind::feedback());
}

OutputFile GradeFolder::resultsFor(const Student& student) const {
  return outputFor(student, "results.json", output_kind::gradescopeResults());
}

OutputFile GradeFolder::scheduleFor(const Student& student, std::size_t index) const {
  return outputFor(student, scheduleNameFor(index), output_kind::schedule());
}

void GradeFolder::check(const std::vector<HandIn>& handIns) const {
  const OutputKind keptAside{"a file", [](const std::string&) { return true; }};
  std::vector<OutputFile> outputs;
  for (const char* name : {kMarks, kMoodle, kCanvas, kSummary})
    outputs.push_back({"--out", keptAside, joinPaths(path_, name), true});
  for (const HandIn& handIn : handIns) {
    outputs.insert(outputs.end(), {feedbackFor(handIn.student), resultsFor(handIn.student)});
    for (std::size_t i = 0; i < exercise_.cases.size(); ++i)
      outputs.push_back(scheduleFor(handIn.student, i));
  }
  std::vector<std::string> inputs = {exercise_.path};
  for (const Case& tested : exercise_.cases) {
    for (const std::string& name : tested.filesRead()) inputs.push_back(exercise_.locate(name));
  }
  checkOutputs(outputs, inputs);
}

void GradeFolder::writeFeedback(const Marks& marks) const {
  feedbackFor(marks.student).write(feedbackPage(exercise_.title, marks));
  resultsFor(marks.student).write(gradescopeJson(marks));
  for (std::size_t i = 0; i < marks.cases.size(); ++i) {
    const OutputFile schedule = scheduleFor(marks.student, i);
    if (!marks.cases[i].schedule.empty()) {
      schedule.write(marks.cases[i].schedule);
    } else if (isRegularFile(schedule.path) && schedule.kind.isEarlierOne(schedule.path)) {
      // An earlier grading's, of a case that passes or is hidden now.
      std::remove(schedule.path.c_str());
    }
  }
}

void GradeFolder::writeTables(const std::vector<Marks>& all) const {
  const auto hasIdsOf = [&all](Site site) {
    return std::ranges::any_of(
        all, [site](const Marks& one) { return one.student.site == site && !one.student.id.empty(); });
  };
  writeKeepingEarlier(kMarks, marksCsv(all));
  if (hasIdsOf(Site::Moodle)) writeKeepingEarlier(kMoodle, moodleCsv(all));
  if (hasIdsOf(Site::Canvas)) writeKeepingEarlier(kCanvas, canvasCsv(exercise_.title, all));
  if (!single_)
    writeKeepingEarlier(
        kSummary, harmless(exercise_.title) + ": " + classInWords(all) + "\n" + lossesByCause(all, true));
}

// An instructor may have edited the earlier file, so whatever is there is moved aside.
void GradeFolder::writeKeepingEarlier(const std::string& name, const std::string& content) const {
  const std::string path = joinPaths(path_, name);
  const OutputFile table{"--out", output_kind::exactly(content), path};
  if (isRegularFile(path) && !readStart(path, 1).empty() && !table.kind.isEarlierOne(path)) {
    std::string kept;
    for (int number = 1; kept.empty() || !writeNewFile(kept, ""); ++number)
      kept = joinPaths(path_, fmt::format("{}-earlier-{}{}", stemOf(name), number,
                                          std::filesystem::path(name).extension().string()));
    if (std::rename(path.c_str(), kept.c_str()) != 0) refuseFile("move", path);
    tell("mpisim: note: the earlier " + name + " is kept as " + harmless(kept) + "\n");
  }
  table.write(content);
}

}  // namespace mpisim
