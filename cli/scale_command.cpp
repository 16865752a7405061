// mpisim scale: one run for each number of ranks and threads, program and platform.
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <iomanip>
#include <map>
#include <sstream>

#include "cli/count_list.hpp"
#include "cli/growing_sizes.hpp"
#include "cli/job_options.hpp"
#include "cli/launch.hpp"
#include "cli/measured_work.hpp"
#include "cli/outputs.hpp"
#include "cli/uncounted_work.hpp"
#include "platforms/presets.hpp"
#include "report/html/page.hpp"
#include "report/html/scaling_formats.hpp"
#include "report/text_report.hpp"
#include "report/words.hpp"
#include "support/refusal.hpp"
#include "support/text.hpp"

namespace mpisim {
namespace {

// Declares options elsewhere, and keeps those that are given as they were typed.
class NotedOptions final : public Options {
 public:
  NotedOptions(Options& options, std::string& typed) : options_(options), typed_(typed) {}

  void each(const std::string& names, std::function<void(const std::string&)> take,
            const std::string& placeholder, const std::string& help) override {
    const auto noteAndTake = [&typed = typed_, names, take](const std::string& value) {
      take(value);
      typed += (typed.empty() ? "" : " ") + names + " " + shellWord(value);
    };
    options_.each(names, noteAndTake, placeholder, help);
  }
  void flag(const std::string& names, bool& value, const std::string& help) override {
    options_.flag(names, value, help);
  }
  void positionals(const std::string& name, std::vector<std::string>& values,
                   const std::string& help) override {
    options_.positionals(name, values, help);
  }
  void rest(std::vector<std::string>& words, const std::string& usage) override {
    options_.rest(words, usage);
  }
  void group(const std::string& heading) override { options_.group(heading); }

 private:
  Options& options_;
  std::string& typed_;
};

// Gives each thread a core, unless the user has said where ranks go.
HardwareOptions withRoomFor(int threads, HardwareOptions hardware) {
  const Preset* preset = hardware.platform.empty() ? nullptr : findPreset(hardware.platform);
  const bool grows = hardware.platform.empty() || (preset != nullptr && preset->mostNodes > 1);
  if (threads == 1 || !grows || hardware.ranksPerNode != 0 || !hardware.hostfile.empty()) return hardware;
  if (hardware.cores == 0) hardware.cores = std::max(threads, preset != nullptr ? preset->cores : 1);
  hardware.ranksPerNode = std::max(hardware.cores / threads, 1);
  return hardware;
}

class Scale : public Command {
 public:
  void declare(Options& options) override {
    const auto takeRanks = [this](const std::string& text) {
      rankCounts_.merge(parseCountList(text));
      if (*rankCounts_.rbegin() > kMostRanks)
        throw Refusal("mpisim runs at most " + counted(kMostRanks, "rank"));
    };
    const auto takePlatforms = [this](const std::string& text) {
      if (pathExists(text)) return platforms_.push_back(text);
      for (const std::string_view name : split(text, ",")) platforms_.emplace_back(name);
    };
    declareProgram(options, words_);
    options.each("-n,--ranks", takeRanks, "LIST", "Numbers of ranks, such as 1,2,4,8 or 1,2,4,...,1024");
    options.each(
        "--threads", [this](const std::string& text) { threadCounts_.merge(parseCountList(text)); }, "LIST",
        "Values of OMP_NUM_THREADS to try on each number of ranks");
    options.text("--baseline", baseline_, "'PROGRAM [ARG...]'",
                 "The serial program that speed-up is measured against");
    options.flag("--weak", weak_,
                 "The problem grows with the n cores, by itself or by an argument such as '{1000*n}'");
    options.each(
        "--compare", [this](const std::string& text) { compared_.push_back(text); }, "'PROGRAM [ARG...]'",
        "Measure this too; without arguments it gets those of the main program. May be repeated");
    declareWork(options, workPath_);
    options.text("--csv", table_.path, "FILE", "Write the figures as CSV; - is standard output");
    options.text("--json", figures_.path, "FILE", "Write the figures as JSON; - is standard output");
    options.text("--html", page_.path, "FILE", "Write a page of plots");
    NotedOptions noted(options, hardwareOptions_);
    declareJobs(options, job_.search);
    declareHardwareDetails(noted, job_.hardware);
    options.each("--platform", takePlatforms, "NAME|FILE", "A preset or a SimGrid platform. May be repeated");
    declareFindingOptions(options, job_);
  }

  int execute() override {
    if (rankCounts_.empty()) throw Refusal("say on how many ranks to run, as in -n 1,2,4,8");
    if (threadCounts_.empty()) threadCounts_ = {inheritedThreads()};
    if (platforms_.empty()) platforms_.emplace_back();
    preparePrograms();
    std::map<std::string, ScalingBaseline> baselines;
    bool baselineOmitsWork = false;
    for (const std::string& platform : serial_ ? platforms_ : std::vector<std::string>()) {
      const Report report = run(*serial_, blankSeries(*serial_, platform), {});
      if (status_ != kExitOk) {
        tell("mpisim: the baseline must succeed on one rank, so nothing was measured\n");
        return status_;
      }
      baselines[platform] = {commandLineOf(report.program, report.arguments), report.simulatedSeconds};
      baselineOmitsWork = baselineOmitsWork || omitsWork(*serial_, {}, report);
    }
    std::vector<ScalingSeries> all;
    for (const Program& program : programs_) {
      for (const std::string& platform : platforms_) {
        if (interrupted_) break;
        ScalingSeries& series = all.emplace_back(blankSeries(program, platform));
        if (serial_) series.baseline = baselines[platform];
        if (measure(program, series) || baselineOmitsWork) series.withholdSpeedUp(commandWithWork(program));
        if (table_.path != "-" && figures_.path != "-" && page_.path != "-")
          writeStandardOutput((all.size() > 1 ? "\n" : "") + scalingTable(series));
      }
    }
    if (table_.wanted()) table_.write(scalingCsv(all));
    if (figures_.wanted()) figures_.write(scalingJson(all));
    if (page_.wanted()) page_.write(scalingPage(all));
    return status_;
  }

 private:
  std::vector<std::string> wordsOf(const std::string& command) const {
    std::vector<std::string> words;
    std::istringstream stream(command);
    for (std::string word; stream >> std::quoted(word);) words.push_back(word);
    if (words.empty() || isRegularFile(command)) words = {command};
    const std::vector<std::string>& arguments = programs_.front().arguments();
    if (words.size() == 1) words.insert(words.end(), arguments.begin(), arguments.end());
    return words;
  }

  std::vector<ScalingShape> shapes() const {
    std::vector<ScalingShape> all;
    for (const int threads : threadCounts_) {
      for (const int ranks : rankCounts_) all.push_back({ranks, threads});
    }
    std::ranges::stable_sort(all, {}, &ScalingShape::cores);
    return all;
  }

  Program sizedFor(const Program& program, ScalingShape shape) const {
    std::vector<std::string> words;
    for (const std::string& argument : program.arguments()) {
      if (!weak_ && hasGrowingSize(argument))
        throw Refusal("the size in " + shellWord(argument) + " grows with the ranks, which needs --weak");
      words.push_back(weak_ ? withSizesFor(argument, shape.cores()) : argument);
    }
    return program.withArguments(words);
  }

  void preparePrograms() {
    std::vector<std::string> inputs = platforms_;
    inputs.push_back(workPath_);
    const std::shared_ptr<MeasuredWork> work = workIn(workPath_);
    const auto prepare = [&](const std::vector<std::string>& words) {
      Program program(words);
      program.work = work;
      for (const ScalingShape shape : weak_ ? shapes() : std::vector<ScalingShape>(1)) {
        std::ranges::copy(sizedFor(program, shape).possibleInputs(job_.hardware), std::back_inserter(inputs));
      }
      return program;
    };
    programs_.push_back(prepare(words_));
    for (const std::string& compared : compared_) programs_.push_back(prepare(wordsOf(compared)));
    if (!baseline_.empty()) serial_ = prepare(wordsOf(baseline_));
    checkOutputs({table_, figures_, page_}, inputs);
  }

  ScalingSeries blankSeries(const Program& program, const std::string& platform) const {
    const std::string options = hardwareOptions_ + (job_.assumesBuffering ? " --assume-buffering" : "");
    return {.program = commandLineOf(program.name(), program.arguments()),
            .platform = platform,
            .options = std::string(trimmed(options)),
            .weak = weak_};
  }

  // What every run has to say is said once.
  bool hasNews(const Report& report) {
    const std::size_t before = told_.size();
    for (const ReportedFinding& finding : report.findings) {
      told_.insert(finding.code +
                   (finding.places.empty() ? "" : fileAndLine(finding.places.front().where())));
    }
    told_.insert(report.remarks.begin(), report.remarks.end());
    if (report.refusal) told_.insert(*report.refusal);
    return told_.size() > before;
  }

  Report run(const Program& program, const ScalingSeries& series, ScalingShape shape) {
    job_.hardware.platform = series.platform;
    job_.ranks = shape.ranks;
    setenv(kThreadsVariable, std::to_string(shape.threads).c_str(), 1);
    Job job = job_;
    job.hardware = withRoomFor(shape.threads, job.hardware);
    Execution execution =
        launch(sizedFor(program, shape), job, {.output = OutputUse::Discard, .input = input_});
    const Report& report = execution.report;
    if (execution.input.size() > input_.size()) input_ = execution.input;
    // A later refusal, such as too many ranks, must not cost the figures so far.
    if (report.refusal && !measuredAny_) throw Refusal(*report.refusal);
    measuredAny_ = true;
    if (hasNews(report)) {
      tell(fmt::format("{}, {}:\n{}", harmless(series.name()), shape.inWords(),
                       findingsText(report, wantsColour(STDERR_FILENO))));
    }
    if (status_ == kExitOk) status_ = report.exitStatus();
    interrupted_ = report.coverage == Coverage::Interrupted;
    return std::move(execution.report);
  }

  // Of the latest run.
  bool omitsWork(const Program& program, ScalingShape shape, const Report& report) const {
    return omitsMostWork(sizedFor(program, shape), job_, {.output = OutputUse::Discard, .input = input_},
                         report);
  }

  // Returns whether the times leave out most of the work.
  bool measure(const Program& program, ScalingSeries& series) {
    std::optional<bool> omits;
    for (const ScalingShape shape : shapes()) {
      const Report report = run(program, series, shape);
      series.add(shape, report);
      if (interrupted_) break;
      if (!omits && report.exitStatus() == kExitOk) omits = omitsWork(program, shape, report);
    }
    return omits.value_or(false);
  }

  std::vector<std::string> words_;
  std::vector<std::string> compared_;
  std::string baseline_;
  std::string workPath_;
  std::vector<std::string> platforms_;
  std::string hardwareOptions_;
  std::set<int> rankCounts_;
  std::set<int> threadCounts_;
  bool weak_ = false;
  OutputFile table_{"--csv", output_kind::scalingTable()};
  OutputFile figures_{"--json", output_kind::scalingFigures()};
  OutputFile page_{"--html", output_kind::page()};
  Job job_;

  std::vector<Program> programs_;
  std::optional<Program> serial_;
  std::string input_;  // every run reads the same
  std::set<std::string> told_;
  int status_ = kExitOk;
  bool measuredAny_ = false;
  bool interrupted_ = false;
};

const CommandEntry scaleEntry(
    {.name = "scale",
     .position = 50,
     .summary = "Measure how a program speeds up with more ranks and threads",
     .examples = "mpisim scale -n 2,4,8 --baseline serial.c farm.c\n"
                 "mpisim scale -n 1,4,16,64 --weak heat.c '{1000*n}'\n"
                 "mpisim scale -n 1,2,4 --threads 1,2,4 hybrid.c\n"
                 "mpisim scale -n 2,4,8,...,256 --compare tree.c --html plots.html ring.c"},
    make<Scale>);

}  // namespace
}  // namespace mpisim
