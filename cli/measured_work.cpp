#include "cli/measured_work.hpp"

#include <fmt/core.h>

#include <numeric>

#include "cli/outputs.hpp"
#include "cli/supervisor.hpp"
#include "report/html/page.hpp"
#include "report/words.hpp"
#include "simcore/base/fingerprint.hpp"
#include "support/refusal.hpp"
#include "support/text.hpp"

namespace mpisim {
namespace {

// Files keep this, so it must stay XXH3's own value.
std::string shortPrintOf(std::string_view text) {
  return fmt::format("{:016x}", Fingerprint::of(std::as_bytes(std::span(text))).low);
}

MeasuredRun blankRunOf(const Program& program, const Job& job) {
  std::string arguments;
  for (const std::string& argument : program.arguments()) arguments += argument + '\0';
  std::string settings = fmt::format("{} {} {} {}", job.seed, job.assumesBuffering, job.hardware.cores,
                                     job.hardware.ranksPerNode);
  for (const auto& [key, value] : kHardwareTexts) {
    if (!(job.hardware.*value).empty()) settings += fmt::format(" {}={}", key, job.hardware.*value);
  }
  return {.title = commandLineOf(program.name(), program.arguments()) + " on " + counted(job.ranks, "rank"),
          .program = program.fingerprint(),
          .arguments = shortPrintOf(arguments),
          .threads = inheritedThreads(),
          .settings = shortPrintOf(settings),
          .steps = std::vector<std::vector<WorkStep>>(job.ranks)};
}

// Ranks that get the same answers do the same work, whenever those come.
std::string courseOf(const Execution& execution) {
  Schedule decisions = execution.outcome.schedule;
  std::ranges::sort(decisions, {}, &Decision::key);
  std::string course = execution.input;
  for (const auto& [key, call, pick, naturalPick, site] : decisions)
    course += fmt::format("\n{} {} {} {}", key.rank, key.operation, key.turn, pick);
  return shortPrintOf(course);
}

// Through it the ranks get and leave their steps, for as long as it lives.
class StepFolder {
 public:
  StepFolder() { setenv(kWorkFolderVariable, absolutePath(folder_.path()).c_str(), 1); }
  StepFolder(const StepFolder&) = delete;
  StepFolder& operator=(const StepFolder&) = delete;
  ~StepFolder() { unsetenv(kWorkFolderVariable); }

  void give(const MeasuredRun& run) const {
    for (RankId rank = 0; rank < std::ssize(run.steps); ++rank) {
      const std::span bytes = std::as_bytes(std::span(run.steps[rank]));
      writeFile(givenStepsIn(folder_.path(), rank),
                {reinterpret_cast<const char*>(bytes.data()), bytes.size()});
    }
  }

  void collect(MeasuredRun& run) const {
    for (RankId rank = 0; rank < std::ssize(run.steps); ++rank) {
      const std::string path = takenStepsIn(folder_.path(), rank);
      const std::string bytes = pathExists(path) ? readFile(path) : "";
      std::vector<WorkStep>& steps = run.steps[rank];
      steps.resize(bytes.size() / sizeof(WorkStep));
      bytes.copy(reinterpret_cast<char*>(steps.data()), steps.size() * sizeof(WorkStep));
    }
  }

 private:
  TemporaryFolder folder_;
};

OutputFile workOutputAt(const std::string& path) {
  const auto isEarlierOne = [](const std::string& file) {
    return readStart(file, kWorkFormat.size()) == kWorkFormat;
  };
  return {"--work", {"a file of measured work", isEarlierOne}, path};
}

}  // namespace

void declareWork(Options& options, std::string& path) {
  options.text("--work", path, "FILE",
               "Measure the computing of Python or prebuilt code into FILE, or repeat it from there");
}

std::shared_ptr<MeasuredWork> workIn(const std::string& path) {
  return path.empty() ? nullptr : std::make_shared<MeasuredWork>(path);
}

int inheritedThreads() {
  const char* value = std::getenv(kThreadsVariable);
  return value == nullptr ? 1 : static_cast<int>(std::clamp(std::strtol(value, nullptr, 10), 1L, 1L << 20));
}

MeasuredWork::MeasuredWork(std::string path)
    : path_(std::move(path)),
      isNew_(!pathExists(path_) || (isRegularFile(path_) && readStart(path_, 1).empty())) {
  if (path_ == "-") throw Refusal("--work needs the name of a file, which later runs can read");
  if (isNew_) {
    checkOutputs({workOutputAt(path_)}, {});
  } else {
    runs_ = parseWork(readFile(path_), path_);
  }
}

Seconds MeasuredWork::latestTotal() const {
  Seconds total = 0;
  if (runs_.empty()) return total;
  for (const std::vector<WorkStep>& steps : runs_.back().steps)
    total += 1e-9 * std::accumulate(steps.begin(), steps.end(), 0.0);
  return total;
}

std::string MeasuredWork::misfit(const std::string& why) const {
  return fmt::format("{} does not fit this run: {}. To measure again, delete it or give --work a new name",
                     path_, why);
}

const MeasuredRun* MeasuredWork::find(const MeasuredRun& wanted) const {
  const MeasuredRun* onOtherHardware = nullptr;
  bool hasProgram = false;
  bool hasArguments = false;
  for (const MeasuredRun& run : runs_) {
    if (run.program != wanted.program) continue;
    hasProgram = true;
    if (run.arguments != wanted.arguments) continue;
    hasArguments = true;
    if (run.steps.size() != wanted.steps.size() || run.threads != wanted.threads) continue;
    if (run.settings == wanted.settings) return &run;
    if (onOtherHardware == nullptr) onOtherHardware = &run;
  }
  if (isNew_) return nullptr;
  if (onOtherHardware != nullptr) return onOtherHardware;
  if (!hasProgram)
    throw Refusal(misfit("it was measured for another program, or before this one was changed"));
  if (!hasArguments) throw Refusal(misfit("it was measured with other arguments"));
  throw Refusal(misfit("it has no measurement on " + counted(wanted.steps.size(), "rank") +
                       (wanted.threads > 1 ? " of " + counted(wanted.threads, "thread") : "")));
}

void MeasuredWork::keep(MeasuredRun run) {
  runs_.push_back(std::move(run));
  if (path_.empty()) return;
  const std::string text = workText(runs_);
  if (text.size() > kUsualFileLimit) {
    throw Refusal(fmt::format("the measured work would take more than {}; use a smaller input, or poll less",
                              sizeInWords(kUsualFileLimit)));
  }
  workOutputAt(path_).write(text);
}

Execution MeasuredWork::run(const Program& program, Job job, const LaunchOptions& options) {
  MeasuredRun made = blankRunOf(program, job);
  const MeasuredRun* earlier = find(made);
  const StepFolder folder;
  if (earlier != nullptr) folder.give(*earlier);
  job.asksForProcesses = true;
  Execution execution = supervise(program, std::move(job), options);
  Outcome& outcome = execution.outcome;
  if (outcome.refusal || outcome.coverage != Coverage::Complete) return execution;
  folder.collect(made);
  made.course = courseOf(execution);
  if (earlier == nullptr) {
    keep(std::move(made));
    if (!path_.empty()) {
      outcome.remarks.push_back("the work was measured on this computer; later runs repeat it exactly from " +
                                path_);
    }
  } else if (made.steps != earlier->steps || made.course != earlier->course) {
    outcome.refusal = misfit(made.settings == earlier->settings
                                 ? "the program or its input has changed, so the ranks did other work"
                                 : "on this hardware or with this seed, the ranks took another course");
  }
  return execution;
}

}  // namespace mpisim
