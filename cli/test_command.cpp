// mpisim test: holds programs to their scenario and exercise files.
#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <map>
#include <set>

#include "cli/job_options.hpp"
#include "cli/launch.hpp"
#include "cli/lessons.hpp"
#include "cli/outputs.hpp"
#include "cli/workbench/folder_workbench.hpp"
#include "cli/workbench/pool.hpp"
#include "course/examination.hpp"
#include "course/intake/submission.hpp"
#include "course/result.hpp"
#include "report/text_report.hpp"
#include "report/words.hpp"
#include "simcore/link/wire.hpp"
#include "support/limits.hpp"
#include "support/text.hpp"

namespace mpisim {
namespace {

bool isLink(const std::string& path) {
  struct stat status {};
  return lstat(path.c_str(), &status) == 0 && S_ISLNK(status.st_mode);
}

// Other tools keep TOML files too, so a folder's are taken by their names.
void findScenarios(const std::string& folder, std::vector<std::string>& found) {
  for (const std::string& name : listFolder(folder)) {
    const std::string path = joinPaths(folder, name);
    const std::string lower = lowerCase(name);
    if (isClutter(name) || !pathExists(path)) continue;
    if (pathExists(path + "/.")) {
      if (!isLink(path)) findScenarios(path, found);
    } else if (lower.ends_with("scenario.toml") || lower.ends_with("exercise.toml")) {
      found.push_back(path);
    } else if (lower.ends_with(".toml")) {
      tell("mpisim: note: passed over " + harmless(path) +
           ", as its name does not end in scenario.toml or exercise.toml\n");
    }
  }
}

std::string indented(const std::string& text) {
  std::string shifted;
  for (const std::string_view line : linesOf(text))
    shifted += (line.empty() ? "" : "    ") + std::string(line) + "\n";
  return shifted;
}

std::string fitForFileName(std::string name) {
  std::replace_if(
      name.begin(), name.end(),
      [](unsigned char letter) { return std::isalnum(letter) == 0 && letter != '_'; }, '-');
  return name.substr(0, 80);
}

class TestCommand : public Command {
  struct Suite {
    Scenario scenario;
    std::optional<FolderWorkbench> workbench;
  };
  struct Entry {
    Test test;
    FolderWorkbench* workbench;
    std::size_t build;
  };

  void declare(Options& options) override {
    options.positionals("PATH", paths_, "Scenario or exercise files, or folders to look for them in");
    options.text("--submission", submission_, "PATH",
                 "Test this file or folder in place of an exercise's own");
    options.count("-j,--jobs", jobs_, "J", "Tests at a time (default: one for each core)");
    options.seconds("--time-limit", timeLimit_, "For each search and run, whatever the files say");
    options.flag("--update-schedules", update_, "Save the schedules of expected findings afresh");
    options.group("Output");
    options.text("--junit", junit_.path, "FILE", "Write the results as JUnit XML");
    options.text("--sarif", sarif_.path, "FILE", "Write the failures as SARIF");
    options.text("--schedule-dir", scheduleFolder_, "FOLDER",
                 "Where to save failing schedules (default: mpisim-schedules)");
    options.flag("-q,--quiet", quiet_, "Leave out the tests that pass");
  }

  int execute() override {
    const std::vector<std::string> files = scenarioFiles();
    outputs_ = {junit_, sarif_};
    inputs_ = files;
    const Vocabulary vocabulary = installedVocabulary();
    suites_.reserve(files.size());
    for (const std::string& file : files) {
      try {
        prepare(loadScenario(file, vocabulary));
      } catch (const Refusal& refusal) {
        record(resultOfBadFile(file, refusal.what()));
      }
    }
    checkOutputs(outputs_, inputs_, scheduleFolder_);
    if (!buildAll() || !examineAll()) {
      tell("mpisim: interrupted\n");
      return kExitIncomplete;
    }
    if (junit_.wanted()) junit_.write(junitXml(results_));
    if (sarif_.wanted()) sarif_.write(sarifJson(results_, lessonIfAny));
    return conclude();
  }

  std::vector<std::string> scenarioFiles() const {
    std::vector<std::string> files;
    for (const std::string& path : paths_) {
      const std::size_t before = files.size();
      if (!pathExists(path)) throw Refusal("cannot find " + path + ": no such file or folder");
      if (!isRegularFile(path)) {
        findScenarios(path, files);
      } else if (lowerCase(path).ends_with(".toml")) {
        files.push_back(path);
      } else {
        throw Refusal(path + " is not a .toml file; for a program, use: mpisim check -n RANKS PROGRAM");
      }
      if (files.size() == before)
        throw Refusal("there is no scenario.toml or exercise.toml in or below " + path);
    }
    std::set<std::string> seen;
    std::erase_if(files,
                  [&seen](const std::string& file) { return !seen.insert(absolutePath(file)).second; });
    return files;
  }

  static TestResult resultOfBadFile(const std::string& file, const std::string& why) {
    const int line = why.starts_with(file + ":") ? std::atoi(why.c_str() + file.size() + 1) : 0;
    return {.file = file,
            .line = std::max(line, 1),
            .name = "the file",
            .status = Status::Untested,
            .rule = "bad-scenario",
            .summary = harmless(why)};
  }

  // The files are then picked and copied as `mpisim grade` does it.
  bool isStaged(const Scenario& scenario) const { return !submission_.empty() || scenario.freedoms.any(); }

  void prepare(Scenario scenario) {
    std::string folder = folderOf(scenario.path);
    const bool staged = isStaged(scenario);
    if (staged) {
      requireExercise(scenario);
      const HandIn handIn = submission_.empty() ? handInBeside(scenario) : readHandIn(submission_);
      Submission submission = readSubmission(scenario, handIn, scratch_.path());
      for (const std::string& remark : submission.remarks) tell("mpisim: note: " + harmless(remark) + "\n");
      folder = joinPaths(scratch_.path(), std::to_string(suites_.size()));
      writeSubmission(submission, folder);
      scenario = std::move(submission.exercise);
    }
    for (Case& tested : scenario.cases) {
      if (timeLimit_ > 0) tested.job.search.timeLimit = timeLimit_;
      // No case may read a schedule while another's is being written.
      if (update_) planRenewal(scenario, tested, std::exchange(tested.schedules, {}));
      for (const std::string& name : tested.filesRead()) inputs_.push_back(scenario.locate(name));
    }
    Suite& suite = suites_.emplace_back(Suite{std::move(scenario)});
    using Names = FolderWorkbench::Names;
    suite.workbench.emplace(folder, scratch_.path(),
                            staged ? Names::FromOwnFolder : Names::FromCurrentFolder);
    const std::size_t firstBuild = builders_.size();
    for (const Test& test : testsOf(suite.scenario)) {
      std::size_t build = firstBuild;
      while (build < builders_.size() &&
             entries_[builders_[build]].test.tested->recipe != test.tested->recipe)
        ++build;
      if (build == builders_.size()) builders_.push_back(entries_.size());
      entries_.push_back({test, &*suite.workbench, build});
    }
  }

  // A case's first schedule is that of its first number of ranks, and so on.
  void planRenewal(const Scenario& scenario, const Case& tested, const std::vector<std::string>& names) {
    for (std::size_t i = 0; tested.expectsFinding() && i < std::min(names.size(), tested.ranks.size()); ++i) {
      outputs_.push_back({fmt::format("the case at {}:{}", scenario.path, tested.line),
                          output_kind::schedule(), scenario.locate(names[i]), true});
      renewed_[{&tested, i}] = outputs_.back();
    }
  }

  bool buildAll() {
    const auto work = [this](std::size_t i) {
      const Entry& first = entries_[builders_[i]];
      try {
        return wire::encode(first.workbench->build(*first.test.tested));
      } catch (const Refusal& refusal) {
        return wire::encode(Built{.messages = refusal.what()});
      }
    };
    return inParallel(builders_.size(), jobs_, work,
                      [this](std::size_t, const std::optional<std::string>& answer) {
                        builds_.push_back(answer ? wire::decode<Built>(*answer) : Built{});
                      });
  }

  bool examineAll() {
    const auto work = [this](std::size_t i) {
      const Entry& entry = entries_[i];
      return wire::encode(examine(entry.test, builds_[entry.build], *entry.workbench));
    };
    return inParallel(
        entries_.size(), jobs_, work, [this](std::size_t i, const std::optional<std::string>& answer) {
          TestResult result = answer ? wire::decode<TestResult>(*answer) : entries_[i].test.blankResult();
          if (!answer) {
            result.status = Status::Untested;
            result.rule = "not-tested";
            result.summary = "the test's process was killed";
          }
          if (result.evidence) saveEvidence(entries_[i], result);
          record(std::move(result));
        });
  }

  void saveEvidence(const Entry& entry, TestResult& result) const {
    const Case& tested = *entry.test.tested;
    const Trial& trial = *result.evidence;
    const Built& built = builds_[entry.build];
    ScheduleFile file = scheduleFileFor(entry.workbench->programFor(tested, built, trial), trial.job,
                                        trial.job.schedule, trial.job.machine, trial.input);
    file.title = result.evidenceTitle;
    if (isStaged(*entry.test.scenario)) file.folder = folderOf(entry.test.scenario->path);
    try {
      if (!submission_.empty()) return;
      if (result.status == Status::Passed) return renew(entry.test, file);
      if (result.status != Status::Failed) return;
      const std::string name = fitForFileName(stemOf(trial.name) + "-" + result.rule);
      // Replay compiles one source without flags; anything else has to be kept as an executable.
      if (!built.product.empty()) {
        file.program = relativePath(keepExecutable(built.executable, name), file.folder);
        file.fingerprint = fingerprintOfProgram(built.executable);
      }
      const std::string path = saveSchedule(file, scheduleFolder_, name);
      result.details += "To see it happen again:\n  " + replayCommand(path) + "\n";
    } catch (const Refusal& refusal) {
      result.details += "No schedule was saved: " + harmless(refusal.what()) + "\n";
      if (result.status != Status::Passed) return;
      result.status = Status::Untested;
      result.rule = "not-tested";
    }
  }

  std::string keepExecutable(const std::string& executable, const std::string& name) const {
    const std::string content = readFile(executable);
    makeFolders(scheduleFolder_);
    for (int number = 1;; ++number) {
      std::string path = joinPaths(scheduleFolder_, fmt::format("{}-{}.program", name, number));
      if (writeNewFile(path, content)) chmod(path.c_str(), 0755);
      if (isRegularFile(path) && readFile(path) == content) return path;
    }
  }

  void renew(const Test& test, const ScheduleFile& file) const {
    const auto found = renewed_.find({test.tested, test.index});
    if (found != renewed_.end()) found->second.write(scheduleTextAt(file, found->second.path));
  }

  void record(TestResult result) {
    const bool passed = result.status == Status::Passed;
    const bool newFile = shownFile_ != result.file;
    if (!passed || !quiet_) {
      shownFile_ = result.file;
      tell(fmt::format("{}  {:<7} {}: {}\n{}", newFile ? harmless(result.file) + "\n" : "",
                       passed ? "passed" : upperCase(statusName(result.status)), harmless(result.name),
                       result.summary, indented(newsIn(result))));
    }
    results_.push_back(std::move(result));
  }

  // One mistake tends to fail many tests.
  std::string newsIn(const TestResult& result) {
    std::string place = result.rule == "compile-error" || result.rule.empty() ? result.details : "";
    if (!result.spots.empty()) place = result.spots[0].file + ":" + std::to_string(result.spots[0].line);
    if (!explained_.insert(result.file + " " + result.rule + " " + place).second) return "";
    return result.detailsBelowSummary();
  }

  int conclude() const {
    std::map<Status, int> counts;
    for (const TestResult& result : results_) ++counts[result.status];
    std::string parts;
    for (const auto& [status, count] : counts)
      parts += fmt::format("{}{} {}", parts.empty() ? "" : ", ", count, statusName(status));
    tell(fmt::format("mpisim: {}: {}\n", counted(results_.size(), "test"), parts));
    if (counts.contains(Status::Failed)) return kExitFault;
    if (counts.contains(Status::Untested)) return kExitRefused;
    return counts.contains(Status::Incomplete) ? kExitIncomplete : kExitOk;
  }

  std::vector<std::string> paths_;
  std::string submission_;
  OutputFile junit_{"--junit", output_kind::junit()};
  OutputFile sarif_{"--sarif", output_kind::sarif()};
  std::string scheduleFolder_ = "mpisim-schedules";
  int jobs_ = availableCores();
  double timeLimit_ = 0;
  bool update_ = false;
  bool quiet_ = false;

  TemporaryFolder scratch_;
  std::vector<Suite> suites_;  // reserved, as entries point into it
  std::vector<Entry> entries_;
  std::vector<std::size_t> builders_;  // for each build, the first entry that needs it
  std::vector<Built> builds_;
  std::vector<OutputFile> outputs_;
  std::vector<std::string> inputs_;
  std::map<std::pair<const Case*, std::size_t>, OutputFile> renewed_;
  std::vector<TestResult> results_;
  std::string shownFile_;
  std::set<std::string> explained_;
};

const CommandEntry testEntry({.name = "test",
                              .position = 60,
                              .summary = "Hold programs to their scenario or exercise files",
                              .examples = "mpisim test exercise.toml\n"
                                          "mpisim test --submission solution exercise.toml\n"
                                          "mpisim test --junit junit.xml --sarif mpisim.sarif tests"},
                             make<TestCommand>);

}  // namespace
}  // namespace mpisim
