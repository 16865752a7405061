// mpisim grade: a class's submissions become marks and feedback.
#include <fmt/core.h>

#include <filesystem>

#include "cli/job_options.hpp"
#include "cli/launch.hpp"
#include "cli/workbench/folder_workbench.hpp"
#include "cli/workbench/grade_folder.hpp"
#include "cli/workbench/pool.hpp"
#include "cli/workbench/sandbox.hpp"
#include "course/class_tables.hpp"
#include "course/marking.hpp"
#include "simcore/link/wire.hpp"
#include "support/limits.hpp"
#include "support/text.hpp"

namespace mpisim {
namespace {

class Grade : public Command {
  void rewrite(std::vector<std::string>& arguments) override {
    inside_ = arguments == std::vector<std::string>{kInsideSandbox};
    if (inside_) arguments.clear();
  }

  void declare(Options& options) override {
    if (inside_) return;
    options.text("EXERCISE", exercisePath_, "", "An exercise file, or the folder that holds exercise.toml");
    options.text("SUBMISSIONS", submissions_, "",
                 "A download from Moodle or Canvas, or a folder with an entry for each student");
    options.text("-o,--out", out_, "FOLDER", "Where marks and feedback go (default: grades)");
    options.flag("--single", single_, "SUBMISSIONS is one student's, as on Gradescope");
    options.flag("--plain-names", plainNames_,
                 "Each entry is one student's, even if it is named as by Moodle or Canvas");
    options.count("-j,--jobs", jobs_, "J", "Submissions at a time (default: one for each core)");
    options.count("--memory", mebibytes_, "MIB", "Memory that each may use (default: 1024)");
    options.flag("--no-sandbox", unprotected_, "Run the submissions with all of your own rights");
  }

  int execute() override {
    if (inside_) return serveInsideSandbox();
    // As in the sandbox, so that the compilers' messages are the same for every instructor.
    setenv("LC_ALL", "C", 1);
    readExercise();
    const std::vector<HandIn> handIns = single_ ? std::vector{readHandIn(submissions_)}
                                                : readClass(submissions_, scratch_.path(), plainNames_);
    if (liesIn(out_, submissions_))
      throw Refusal(out_ + " would lie among the submissions; name another folder with --out");
    const GradeFolder folder(out_, single_, exercise_);
    folder.check(handIns);
    if (!unprotected_) {
      sandbox_.emplace(exercise_, std::uint64_t{1024} * 1024 * mebibytes_,
                       std::vector{folderOf(exercise_.path), submissions_, out_});
    }
    makeFolders(out_);

    std::vector<Marks> all;
    const auto work = [&](std::size_t i) { return wire::encode(marksOf(handIns[i], workFolderOf(i))); };
    const auto take = [&](std::size_t i, const std::optional<std::string>& answer) {
      std::error_code ignored;
      std::filesystem::remove_all(workFolderOf(i), ignored);
      const Marks& marks = all.emplace_back(
          answer ? wire::decode<Marks>(*answer)
                 : noMarks(handIns[i].student, exercise_, "not-tested", "grading was cut short"));
      folder.writeFeedback(marks);
      tell(fmt::format("{:>6.10g} of {:.10g}  {}{}\n", marks.points(), marks.possible(),
                       harmless(marks.student.name), marks.note.empty() ? "" : " (" + marks.note + ")"));
    };
    if (!inParallel(handIns.size(), jobs_, work, take)) {
      tell("mpisim: interrupted; " + harmless(folder.marksPath()) + " was not written\n");
      return kExitIncomplete;
    }
    folder.writeTables(all);
    tell(fmt::format("mpisim: graded {}; see {}\n{}", classInWords(all), harmless(folder.marksPath()),
                     lossesByCause(all, false)));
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

  std::string workFolderOf(std::size_t index) const {
    return joinPaths(scratch_.path(), std::to_string(index));
  }

  Marks marksOf(const HandIn& handIn, const std::string& work) const {
    makeFolders(work);
    const std::string files = joinPaths(work, "files");
    Submission submission;
    try {
      submission = readSubmission(exercise_, handIn, work);
      writeSubmission(submission, files);
    } catch (const Refusal& refusal) {
      return noMarks(handIn.student, exercise_, "unusable-files", refusal.what());
    }
    const ScheduleMaker makeSchedule = [&files](const Trial& trial) {
      std::vector<std::string> words = trial.arguments;
      words.insert(words.begin(), trial.name);
      return scheduleFileFor(Program::builtFrom(words, files, ""), trial.job, trial.job.schedule,
                             trial.job.machine, trial.input);
    };
    try {
      const std::unique_ptr<Workbench> workbench =
          sandbox_ ? sandbox_->workbench(submission)
                   : std::make_unique<FolderWorkbench>(files, work, FolderWorkbench::Names::FromOwnFolder);
      return markSubmission(handIn.student, submission, *workbench, makeSchedule);
    } catch (const Refusal& refusal) {
      return noMarks(handIn.student, exercise_, "not-tested", refusal.what());
    }
  }

  std::string exercisePath_;
  std::string submissions_;
  std::string out_ = "grades";
  int jobs_ = availableCores();
  int mebibytes_ = 1024;
  bool single_ = false;
  bool plainNames_ = false;
  bool unprotected_ = false;
  bool inside_ = false;

  Scenario exercise_;
  std::optional<Sandbox> sandbox_;
  TemporaryFolder scratch_;
};

const CommandEntry gradeEntry({.name = "grade",
                               .position = 70,
                               .summary = "Mark a class's submissions, each in a sandbox",
                               .examples = "mpisim grade exercise.toml submissions.zip\n"
                                           "mpisim grade --out week3 --memory 512 exercise.toml submissions\n"
                                           "mpisim grade --single --out results exercise.toml submission"},
                              make<Grade>);

}  // namespace
}  // namespace mpisim
