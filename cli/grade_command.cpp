// mpisim grade: a folder of submissions becomes marks and feedback.
#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "cli/job_options.hpp"
#include "cli/outputs.hpp"
#include "cli/workbench/folder_workbench.hpp"
#include "cli/workbench/pool.hpp"
#include "cli/workbench/sandbox.hpp"
#include "course/examination.hpp"
#include "course/marks.hpp"
#include "course/result.hpp"
#include "report/report.hpp"
#include "report/schedule_file.hpp"
#include "report/words.hpp"
#include "simcore/link/wire.hpp"
#include "support/limits.hpp"
#include "support/text.hpp"
#include "toolchain/compiler.hpp"

namespace mpisim {
namespace {

struct Student {
  std::string name;
  std::string path;
};

// An instructor may have edited the earlier file, so whatever is there is moved aside.
void writeKeepingEarlier(const std::string& path, const std::string& content) {
  const OutputFile table{"--out", output_kind::exactly(content), path};
  if (isRegularFile(path) && !readStart(path, 1).empty() && !table.kind.isEarlierOne(path)) {
    std::string kept;
    for (int number = 1; kept.empty() || !writeNewFile(kept, ""); ++number) {
      kept = joinPaths(folderOf(path), fmt::format("marks-earlier-{}.csv", number));
    }
    if (std::rename(path.c_str(), kept.c_str()) != 0) refuseFile("move", path);
    tell("mpisim: note: the earlier marks are kept as " + harmless(kept) + "\n");
  }
  table.write(content);
}

class Grade : public Command {
  void rewrite(std::vector<std::string>& arguments) override {
    inside_ = arguments == std::vector<std::string>{kInsideSandbox};
    if (inside_) arguments.clear();
  }

  void declare(Options& options) override {
    if (inside_) return;
    options.text("EXERCISE", exercisePath_, "", "An exercise file, or the folder that holds exercise.toml");
    options.text("SUBMISSIONS", submissions_, "", "A folder with a folder or a source file for each student");
    options.text("-o,--out", out_, "FOLDER", "Where marks and feedback go (default: grades)");
    options.flag("--single", single_, "SUBMISSIONS is one student's, as on Gradescope");
    options.count("-j,--jobs", jobs_, "J", "Submissions at a time (default: one for each core)");
    options.count("--memory", mebibytes_, "MIB", "Memory that each may use (default: 1024)");
    options.flag("--no-sandbox", unprotected_, "Run the submissions with all of your own rights");
  }

  int execute() override {
    if (inside_) return serveInsideSandbox();
    readExercise();
    const std::vector<Student> students = findStudents();
    if (liesIn(out_, submissions_))
      throw Refusal(out_ + " would lie among the submissions; name another folder with --out");
    const std::string table = joinPaths(out_, "marks.csv");
    checkFiles(table, students);
    if (!unprotected_) {
      sandbox_.emplace(exercise_, std::uint64_t{1024} * 1024 * mebibytes_,
                       std::vector{folderOf(exercise_.path), submissions_, out_});
    }
    makeFolders(out_);

    std::vector<Marks> all;
    const auto work = [&](std::size_t i) { return wire::encode(resultsOf(students[i])); };
    const auto take = [&](std::size_t i, const std::optional<std::string>& answer) {
      all.push_back(marksFor(
          students[i].name, exercise_,
          answer ? wire::decode<std::vector<TestResult>>(*answer) : untested("grading was cut short")));
      noteSuspectWord(students[i], all.back());
      publish(all.back());
    };
    if (!inParallel(students.size(), jobs_, work, take)) {
      tell("mpisim: interrupted; " + harmless(table) + " was not written\n");
      return kExitIncomplete;
    }
    writeKeepingEarlier(table, marksCsv(all));
    const auto full = std::count_if(all.begin(), all.end(),
                                    [](const Marks& one) { return one.points() == one.possible(); });
    tell(fmt::format("mpisim: graded {}, {} with full marks; see {}\n", counted(all.size(), "submission"),
                     full, harmless(table)));
    return kExitOk;
  }

  void readExercise() {
    const std::string inFolder = joinPaths(exercisePath_, "exercise.toml");
    exercise_ = loadScenario(isRegularFile(inFolder) ? inFolder : exercisePath_, installedVocabulary());
    requireExercise(exercise_);
    // A fault of the exercise's own must not turn into everyone's zero.
    for (const Case& tested : exercise_.cases) {
      for (const std::string& name : tested.schedules) loadSchedule(exercise_.locate(name));
    }
  }

  std::vector<Student> findStudents() const {
    if (!pathExists(submissions_)) throw Refusal("there is no folder " + submissions_);
    if (single_) return {{fileNameOf(absolutePath(submissions_)), absolutePath(submissions_)}};
    if (isRegularFile(submissions_))
      throw Refusal(submissions_ + " is a file; for one submission, add --single");
    const std::vector<std::string> entries = listFolder(submissions_);
    const auto nameOf = [this](const std::string& entry) {
      return toolchain::languageOf(entry) && isRegularFile(joinPaths(submissions_, entry)) ? stemOf(entry)
                                                                                           : entry;
    };
    std::map<std::string, int> uses;
    for (const std::string& entry : entries) {
      ++uses[entry];
      if (nameOf(entry) != entry) ++uses[nameOf(entry)];
    }
    std::vector<Student> students;
    for (const std::string& entry : entries) {
      if (isClutter(entry)) continue;
      students.push_back({uses[nameOf(entry)] > 1 ? entry : nameOf(entry), joinPaths(submissions_, entry)});
    }
    if (students.empty()) throw Refusal(submissions_ + " holds no submissions");
    return students;
  }

  std::vector<TestResult> untested(const std::string& why) const {
    std::vector<TestResult> results;
    for (const Case& tested : exercise_.cases) {
      results.push_back({.name = tested.name, .status = Status::Untested, .summary = harmless(why)});
    }
    return results;
  }

  std::unique_ptr<Workbench> workbenchFor(const Student& student) const {
    Files submitted = readSubmission(exercise_, student.path);
    if (sandbox_) return sandbox_->workbench(exercise_, std::move(submitted));
    const std::string folder = joinPaths(scratch_.path(), student.name);
    for (const Case& tested : exercise_.cases) writeFiles(filesFor(exercise_, tested, submitted), folder);
    return std::make_unique<FolderWorkbench>(folder, scratch_.path(), FolderWorkbench::Names::FromOwnFolder);
  }

  // For each case, the first result that is not a pass, or else the last.
  std::vector<TestResult> resultsOf(const Student& student) const {
    try {
      const std::unique_ptr<Workbench> workbench = workbenchFor(student);
      std::vector<TestResult> results;
      std::vector<std::pair<Recipe, Built>> builds;
      for (const Test& test : testsOf(exercise_)) {
        if (test.index == 0) results.emplace_back();
        if (results.back().status != Status::Passed) continue;
        const Recipe& recipe = test.tested->recipe;
        auto built =
            std::find_if(builds.begin(), builds.end(), [&](const auto& one) { return one.first == recipe; });
        if (built == builds.end()) built = builds.emplace(built, recipe, workbench->build(*test.tested));
        results.back() = examine(test, built->second, *workbench);
        results.back().evidence.reset();
      }
      return results;
    } catch (const Refusal& refusal) {
      return untested(refusal.what());
    }
  }

  // A program shares its process with the simulator, which no sandbox can change.
  void noteSuspectWord(const Student& student, Marks& marks) const {
    if (marks.points() == 0) return;
    const std::string word(trimmed(suspectWordIn(readSubmission(exercise_, student.path))));
    if (!word.empty()) marks.note = "read this one: '" + word + "' can reach into the simulator";
  }

  OutputFile outputFor(const std::string& student, const char* name, OutputKind kind) const {
    const std::string folder = single_ ? out_ : joinPaths(joinPaths(out_, "students"), student);
    return {"--out", std::move(kind), joinPaths(folder, name), true};
  }
  OutputFile feedbackFor(const std::string& student) const {
    return outputFor(student, "feedback.html", output_kind::feedback());
  }
  OutputFile resultsFor(const std::string& student) const {
    return outputFor(student, "results.json", output_kind::gradescopeResults());
  }

  void checkFiles(const std::string& table, const std::vector<Student>& students) const {
    const OutputKind keptAside{"a file", [](const std::string&) { return true; }};
    std::vector<OutputFile> outputs = {{"--out", keptAside, table, true}};
    for (const Student& student : students)
      outputs.insert(outputs.end(), {feedbackFor(student.name), resultsFor(student.name)});
    std::vector<std::string> inputs = {exercise_.path};
    for (const Case& tested : exercise_.cases) {
      for (const std::string& name : tested.filesRead()) inputs.push_back(exercise_.locate(name));
    }
    checkOutputs(outputs, inputs);
  }

  void publish(const Marks& marks) const {
    feedbackFor(marks.student).write(feedbackPage(exercise_.title, marks));
    resultsFor(marks.student).write(gradescopeJson(marks));
    tell(fmt::format("{:>6.10g} of {:.10g}  {}{}\n", marks.points(), marks.possible(),
                     harmless(marks.student), marks.note.empty() ? "" : " (" + marks.note + ")"));
  }

  std::string exercisePath_;
  std::string submissions_;
  std::string out_ = "grades";
  int jobs_ = availableCores();
  int mebibytes_ = 1024;
  bool single_ = false;
  bool unprotected_ = false;
  bool inside_ = false;

  Scenario exercise_;
  std::optional<Sandbox> sandbox_;
  TemporaryFolder scratch_;
};

const CommandEntry gradeEntry({.name = "grade",
                               .position = 70,
                               .summary = "Mark a folder of submissions, each in a sandbox",
                               .examples = "mpisim grade exercise.toml submissions\n"
                                           "mpisim grade --out week3 --memory 512 exercise.toml submissions\n"
                                           "mpisim grade --single --out results exercise.toml submission"},
                              make<Grade>);

}  // namespace
}  // namespace mpisim
