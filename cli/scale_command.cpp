// mpisim scale: one run for each number of ranks, program and platform.
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <iomanip>
#include <set>
#include <sstream>

#include "cli/job_options.hpp"
#include "cli/launch.hpp"
#include "cli/outputs.hpp"
#include "report/html/scaling.hpp"
#include "report/text_report.hpp"
#include "report/words.hpp"
#include "support/refusal.hpp"
#include "support/text.hpp"

namespace mpisim {
namespace {

constexpr std::size_t kMostRankCounts = 1000;

std::vector<std::string> splitAtCommas(const std::string& text) {
  const std::vector<std::string_view> parts = split(text, ",");
  return {parts.begin(), parts.end()};
}

// Carries on a list such as 1,2,4 or 10,20 while it stays below `last`.
void continuePattern(std::vector<std::int64_t>& counts, int last) {
  const std::size_t size = counts.size();
  if (size < 2 || counts[size - 1] <= counts[size - 2])
    throw Refusal("\"...\" must follow two rising numbers");
  const std::int64_t step = counts[size - 1] - counts[size - 2];
  const std::int64_t factor = counts[size - 1] / counts[size - 2];
  const bool adds = size == 2 || counts[size - 3] + step == counts[size - 2];
  if (!adds &&
      (counts[size - 3] * factor != counts[size - 2] || counts[size - 2] * factor != counts[size - 1])) {
    throw Refusal("the numbers before \"...\" must rise by a constant step or factor");
  }
  while (counts.size() <= kMostRankCounts) {
    const std::int64_t next = adds ? counts.back() + step : counts.back() * factor;
    if (next >= last) return;
    counts.push_back(next);
  }
}

std::vector<std::int64_t> parseRankCounts(const std::string& text) {
  refuseThousandsCommas(text, "");
  const std::vector<std::string> parts = splitAtCommas(text);
  std::vector<std::int64_t> counts;
  for (std::size_t index = 0; index < parts.size(); ++index) {
    if (parts[index] != "...") {
      counts.push_back(parseCount(parts[index]));
    } else if (index + 1 < parts.size()) {
      continuePattern(counts, parseCount(parts[index + 1]));
    } else {
      throw Refusal("give a last number after \"...\", as in 1,2,4,...,64");
    }
  }
  if (counts.size() > kMostRankCounts) throw Refusal(fmt::format("at most {} numbers", kMostRankCounts));
  for (const std::int64_t count : counts) {
    if (count > kMostRanks) throw Refusal("mpisim runs at most " + counted(kMostRanks, "rank"));
  }
  return counts;
}

class Scale : public Command {
 public:
  void declare(Options& options) override {
    const auto takeCounts = [this](const std::string& text) {
      for (const std::int64_t count : parseRankCounts(text)) rankCounts_.insert(static_cast<int>(count));
    };
    const auto takePlatforms = [this](const std::string& text) {
      for (const std::string& name : pathExists(text) ? std::vector{text} : splitAtCommas(text)) {
        platforms_.push_back(name);
      }
    };
    declareProgram(options, words_);
    options.each("-n,--ranks", takeCounts, "LIST", "Numbers of ranks, such as 1,2,4,8 or 1,2,4,...,1024");
    options.each(
        "--compare", [this](const std::string& text) { compared_.push_back(text); }, "'PROGRAM [ARG...]'",
        "Measure this too; without arguments it gets those of the main program. May be repeated");
    options.text("--csv", table_.path, "FILE", "Write the figures as CSV; - is standard output");
    options.text("--html", page_.path, "FILE", "Write a page of plots");
    declareHardwareDetails(options, job_.hardware);
    options.each("--platform", takePlatforms, "NAME|FILE", "A preset or a SimGrid platform. May be repeated");
    declareFindingOptions(options, job_);
  }

  int execute() override {
    if (rankCounts_.empty()) throw Refusal("say on how many ranks to run, as in -n 1,2,4,8");
    if (platforms_.empty()) platforms_.emplace_back();
    std::vector<ScalingSeries> all;
    for (const Program& program : preparePrograms()) {
      for (const std::string& platform : platforms_) {
        if (interrupted_) break;
        all.push_back(measure(program, platform));
        if (table_.path != "-" && page_.path != "-")
          writeStandardOutput((all.size() > 1 ? "\n" : "") + scalingTable(all.back()));
      }
    }
    if (table_.wanted()) table_.write(scalingCsv(all));
    if (page_.wanted()) page_.write(scalingPage(all));
    return status_;
  }

 private:
  std::vector<std::string> wordsOf(const std::string& compared) const {
    std::vector<std::string> words;
    std::istringstream stream(compared);
    for (std::string word; stream >> std::quoted(word);) words.push_back(word);
    if (words.empty() || isRegularFile(compared)) words = {compared};
    if (words.size() == 1) words.insert(words.end(), words_.begin() + 1, words_.end());
    return words;
  }

  std::vector<Program> preparePrograms() const {
    std::vector<Program> programs;
    programs.emplace_back(words_);
    for (const std::string& compared : compared_) programs.emplace_back(wordsOf(compared));
    std::vector<std::string> inputs = platforms_;
    for (const Program& program : programs) {
      for (const std::string& path : program.possibleInputs(job_.hardware)) inputs.push_back(path);
    }
    checkOutputs({table_, page_}, inputs);
    return programs;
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

  ScalingSeries measure(const Program& program, const std::string& platform) {
    ScalingSeries series{.platform = platform};
    job_.hardware.platform = platform;
    for (const int ranks : rankCounts_) {
      job_.ranks = ranks;
      const Execution execution = launch(program, job_, {.output = OutputUse::Discard, .input = input_});
      const Report& report = execution.report;
      if (execution.input.size() > input_.size()) input_ = execution.input;
      // A later refusal, such as too many ranks, must not cost the figures so far.
      if (report.refusal && !std::exchange(measuredAny_, true)) throw Refusal(*report.refusal);
      measuredAny_ = true;
      series.add(report);
      if (hasNews(report)) {
        tell(fmt::format("{}, {}:\n{}", harmless(series.name()), counted(ranks, "rank"),
                         findingsText(report, wantsColour(STDERR_FILENO))));
      }
      if (status_ == kExitOk) status_ = report.exitStatus();
      interrupted_ = report.coverage == Coverage::Interrupted;
      if (interrupted_) break;
    }
    return series;
  }

  std::vector<std::string> words_;
  std::vector<std::string> compared_;
  std::vector<std::string> platforms_;
  std::set<int> rankCounts_;
  OutputFile table_{"--csv", output_kind::scalingTable()};
  OutputFile page_{"--html", output_kind::page()};
  Job job_;

  std::string input_;  // every run reads the same
  std::set<std::string> told_;
  int status_ = kExitOk;
  bool measuredAny_ = false;
  bool interrupted_ = false;
};

const CommandEntry scaleEntry(
    {.name = "scale",
     .position = 50,
     .summary = "Measure how a program speeds up with more ranks",
     .examples = "mpisim scale -n 1,2,4,8 heat.c\n"
                 "mpisim scale -n 2,4,8,...,256 --compare tree.c --html plots.html ring.c"},
    make<Scale>);

}  // namespace
}  // namespace mpisim
