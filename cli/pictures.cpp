#include "cli/pictures.hpp"

#include <algorithm>
#include <map>

#include "report/html/execution_page.hpp"
#include "report/trace/chrome_trace.hpp"
#include "simcore/choice/machine_table.hpp"
#include "support/refusal.hpp"
#include "support/text.hpp"

namespace mpisim {
namespace {

constexpr std::size_t kMostExecutions = 8;

bool samePicks(const Schedule& one, const Schedule& other) {
  return std::equal(one.begin(), one.end(), other.begin(), other.end(),
                    [](const Decision& a, const Decision& b) { return a.key == b.key && a.pick == b.pick; });
}

// The executions that show a report's findings, each recorded once.
class Gallery {
 public:
  // `first` has listened to `execution`, unless that is a search.
  Gallery(const Program& program, const Job& job, const Execution& execution,
          std::unique_ptr<EventCollector> first)
      : program_(program), job_(job), original_(execution) {
    collectors_.push_back(std::move(first));
    const ReportedFinding* failure = execution.report.firstFailure();
    if (job.mode == Mode::Check) {
      record(failure ? failure->schedule : Schedule(), failure ? failure->machine : Machine());
    } else {
      add(execution.outcome.schedule, job.machine, execution);
    }
  }

  Scene sceneOf(const ReportedFinding& finding) {
    if (job_.mode == Mode::Run) return {0};
    Scene scene{job_.mode == Mode::Check ? recorded(finding.schedule, finding.machine) : 0};
    if (!scene.execution) return scene;
    const std::optional<std::size_t> other = recorded(finding.contrast.value_or(Schedule()), {});
    if (!other || other == scene.execution || (executions_[*other].faulty && !finding.contrast)) return scene;
    scene.contrast = other;
    markDifferences(*scene.execution, *other);
    return scene;
  }

  // Those of the first failure.
  EventCollector& first() { return *collectors_.front(); }
  const std::vector<Module>& firstModules() const { return executions_.front().modules; }

  // Call once, when all scenes are known.
  std::vector<PicturedExecution> finish() {
    for (std::size_t index = 0; index < executions_.size(); ++index) {
      executions_[index].recording = collectors_[index]->recording();
    }
    return std::move(executions_);
  }

 private:
  struct Choices {
    Schedule asked;  // its deviations only
    Schedule made;
    Machine machine;
  };

  std::optional<std::size_t> recorded(const Schedule& schedule, Machine machine) {
    const Schedule deviations = deviationsOf(schedule);
    for (std::size_t index = 0; index < choices_.size(); ++index) {
      if (choices_[index].machine == machine && samePicks(choices_[index].asked, deviations)) return index;
    }
    if (executions_.size() == kMostExecutions) return std::nullopt;
    const std::uint64_t share = kMostEventsInAPage / (executions_.size() + 1);
    for (const auto& collector : collectors_) collector->lowerLimit(share);
    collectors_.push_back(std::make_unique<EventCollector>(job_.ranks, share, ""));
    record(schedule, machine);
    return executions_.size() - 1;
  }

  void record(const Schedule& schedule, Machine machine) {
    LaunchOptions options{
        .output = OutputUse::Discard, .input = original_.input, .thenOwnInput = false, .progress = false};
    collectors_.back()->listenTo(options);
    add(schedule, machine,
        launch(program_, scheduleFileFor(program_, job_, schedule, machine, original_.input).job, options));
  }

  void add(const Schedule& asked, Machine machine, const Execution& execution) {
    const auto& findings = execution.report.findings;
    const bool timed = job_.mode == Mode::Run;
    const bool faulty = execution.report.firstFailure() != nullptr;
    const auto isDeadlock = [](const ReportedFinding& finding) {
      return finding.kind == FindingKind::Deadlock;
    };
    executions_.push_back(
        {.modules = execution.outcome.modules,
         .timed = timed,
         .faulty = faulty,
         .deadlocked = std::any_of(findings.begin(), findings.end(), isDeadlock),
         // A random schedule deviates all over, and no search has told which choice matters.
         .decisive = job_.seed ? Schedule() : deviationsOf(execution.outcome.schedule),
         .findings = findings});
    choices_.push_back({deviationsOf(asked), execution.outcome.schedule, machine});
  }

  // Marks in each execution what it did at the choices where the other one deviates.
  void markDifferences(std::size_t one, std::size_t other) {
    for (const auto& [here, there] : {std::pair(one, other), std::pair(other, one)}) {
      if (!executions_[here].decisive.empty()) continue;
      std::map<ChoiceKey, int> otherPicks;
      for (const Decision& decision : deviationsOf(choices_[there].made))
        otherPicks[decision.key] = decision.pick;
      for (const Decision& decision : choices_[here].made) {
        const auto otherPick = otherPicks.find(decision.key);
        if (otherPick != otherPicks.end() && otherPick->second != decision.pick) {
          executions_[here].decisive.push_back(decision);
        }
      }
    }
  }

  const Program& program_;
  const Job& job_;
  const Execution& original_;
  std::vector<std::unique_ptr<EventCollector>> collectors_;  // one for each execution
  std::vector<PicturedExecution> executions_;
  std::vector<Choices> choices_;
};

}  // namespace

void Pictures::declare(Options& options) {
  options.text("--html", page_.path, "FILE", "Write a page with a timeline of the execution");
  options.text("--trace", trace_.path, "FILE", "Write the execution in Chrome's trace format, for Perfetto");
}

void Pictures::prepare(const Job& job, LaunchOptions& options) {
  if (!page_.wanted() && !trace_.wanted()) return;
  if (page_.path == "-" || trace_.path == "-")
    throw Refusal("--html and --trace need a file, as standard output is the program's");
  first_ = std::make_unique<EventCollector>(job.ranks, page_.wanted() ? kMostEventsInAPage : 0, trace_.path);
  options.outlivesReader = true;
  if (job.mode != Mode::Check) first_->listenTo(options);
}

void Pictures::write(const Program& program, const Job& job, const Execution& execution) {
  const Report& report = execution.report;
  const bool recorded = job.mode != Mode::Check && !execution.outcome.modules.empty();
  if (!first_ || (report.refusal && !recorded)) return;
  Gallery gallery(program, job, execution, std::move(first_));
  if (trace_.wanted()) {
    Symbolizer symbolizer(gallery.firstModules());
    bool complete = false;
    trace_.stream([&](std::ostream& out) {
      complete =
          writeChromeTrace(gallery.first().allEvents(), job.ranks, job.mode == Mode::Run, symbolizer, out);
    });
    if (!complete)
      tell("note: the recording broke off, so the last events are missing from " + harmless(trace_.path) +
           "\n");
  }
  if (!page_.wanted()) return;
  std::vector<Scene> scenes;
  scenes.reserve(report.findings.size());
  for (const ReportedFinding& finding : report.findings) scenes.push_back(gallery.sceneOf(finding));
  page_.write(executionPage(report, gallery.finish(), scenes));
}

}  // namespace mpisim
