#include "course/examination.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "course/call_rules.hpp"
#include "course/compiler_messages.hpp"
#include "course/excerpt.hpp"
#include "report/schedule_file.hpp"
#include "report/words.hpp"
#include "support/files.hpp"
#include "support/refusal.hpp"
#include "support/text.hpp"

namespace mpisim {
namespace {

constexpr int kMostOutputs = 50'000;
// A search leaves no files, so a written one is judged in the plain run and in this many seeded ones.
constexpr int kSeededRuns = 4;

std::string outputByRank(const std::vector<std::string>& byRank) {
  std::string text;
  for (std::size_t rank = 0; rank < byRank.size(); ++rank) {
    for (const std::string_view line : linesOf(byRank[rank])) text += fmt::format("[{}] {}\n", rank, line);
  }
  return text;
}

bool isAsNamed(const Sighting& found, const Silence& named) {
  const auto there = [&named](const Spot& spot) {
    return fileNameOf(spot.file) == fileNameOf(named.file) && (named.line == 0 || spot.line == named.line);
  };
  return found.code == named.code &&
         (named.file.empty() || std::any_of(found.spots.begin(), found.spots.end(), there));
}

bool isFault(const Observation& seen) {
  return seen.verdict != "ok" && seen.verdict != "incomplete" && seen.verdict != "refused";
}

bool isBounded(const Observation& seen) { return seen.outcome.coverage == Coverage::OutOfBudget; }

class Examination {
 public:
  Examination(const Test& test, const Built& built, Workbench& workbench)
      : test_(test), case_(*test.tested), built_(built), workbench_(workbench), result_(test.blankResult()) {}

  TestResult perform() {
    try {
      [[maybe_unused]] const bool passed = compiles() && keepsToCalls() && survivesSavedSchedules() &&
                                           survivesSearch() && writesWhatItShould() && keepsToLimits();
    } catch (const Refusal& refusal) {
      end(Status::Untested, "not-tested", refusal.what());
    }
    return std::move(result_);
  }

 private:
  // Always false, for a step to return.
  bool end(Status status, const std::string& rule, const std::string& summary,
           const std::string& details = "") {
    result_.status = status;
    result_.rule = rule;
    result_.summary = harmless(summary);
    result_.details = details;
    return false;
  }

  bool compiles() {
    if (!built_.executable.empty()) return true;
    return end(Status::Untested, "compile-error", "the program does not compile",
               "The compiler said:\n" + messagesToShow(built_.messages));
  }

  bool keepsToCalls() {
    const std::optional<BrokenCallRule> broken = findBrokenCallRule(*test_.scenario, case_, built_);
    if (!broken) return true;
    result_.spots = broken->spots;
    return end(Status::Failed, broken->rule, broken->summary, broken->details);
  }

  Trial trialOn(int ranks, Mode mode) const {
    Trial trial{case_.recipe.mainFile(), case_.arguments, case_.input, case_.job};
    if (case_.written && mode == Mode::Run) trial.collected = case_.written->name;
    trial.job.ranks = ranks;
    trial.job.mode = mode;
    if (case_.workingFolder == ".") return trial;
    const Scenario& scenario = *test_.scenario;
    for (std::string* path : {&trial.name, &trial.job.hardware.platform, &trial.job.hardware.hostfile}) {
      if (isRegularFile(scenario.locate(*path)))
        *path = relativePath(scenario.locate(*path), scenario.locate(case_.workingFolder));
    }
    return trial;
  }

  Observation observe(const Trial& trial) {
    Observation seen = workbench_.observe(case_, built_, trial);
    if (!test_.forMarks) return seen;
    keepSchedule(trial, trial.job.schedule, trial.job.machine, "");
    // How far it came depends on the machine, and marks and feedback must not.
    if (seen.outcome.coverage == Coverage::OutOfTime || seen.outcome.coverage == Coverage::OutOfMemory)
      seen.bound = seen.standstill = "";
    return seen;
  }

  void keepSchedule(const Trial& trial, const Schedule& schedule, Machine machine, const std::string& title) {
    Job& job = result_.evidence.emplace(trial).job;
    job.schedule = schedule;
    job.machine = machine;
    result_.evidenceTitle = title;
  }

  bool blame(const Trial& trial, const Observation& seen, const std::string& opening) {
    const Sighting& first = seen.findings.front();
    std::string details;
    for (const Sighting& finding : seen.findings) details += finding.text;
    result_.spots = first.spots;
    keepSchedule(trial, first.schedule, first.machine, first.title());
    return end(Status::Failed, first.code, opening + first.title() + ": " + first.message,
               details + excerpt("The program printed:", seen.printed + seen.errors));
  }

  // False, with the result set, unless the program ran to its end without a fault.
  bool wentWell(const Trial& trial, const Observation& seen, const std::string& opening) {
    if (isFault(seen)) return blame(trial, seen, opening);
    if (seen.verdict == "refused") throw Refusal(seen.refusal);
    if (seen.verdict == "ok") return true;
    const Coverage coverage = seen.outcome.coverage;
    const std::string limit = coverage == Coverage::OutOfMemory ? "the memory limit"
                              : coverage == Coverage::OutOfBudget
                                  ? "its budget of work"
                                  : fmt::format("the time limit of {:g} s", trial.job.search.timeLimit);
    const bool searched = trial.job.mode == Mode::Check && !seen.outcome.standstill;
    return end(Status::Incomplete, "incomplete",
               opening + (searched ? "the search" : "the program") + " did not end within " + limit +
                   (seen.bound.empty() ? "" : "; it covered " + seen.bound),
               seen.standstill);
  }

  // The finding that shows what the case expects; null if there is none, or if one is missing.
  const Sighting* expectedIn(const Observation& seen) const {
    const std::vector<Sighting>& found = seen.findings;
    const bool rightKind = case_.verdict.empty() || case_.verdict == seen.verdict ||
                           (case_.verdict == "warning" && !isFault(seen)) ||
                           (case_.verdict == "ok" && seen.verdict == "incomplete");
    if (!rightKind || found.empty()) return nullptr;
    const Sighting* shown = &found.front();
    for (auto named = case_.findings.rbegin(); named != case_.findings.rend(); ++named) {
      const auto one =
          std::find_if(found.begin(), found.end(), [&](const auto& it) { return isAsNamed(it, *named); });
      if (one == found.end()) return nullptr;
      shown = &*one;
    }
    return shown;
  }

  std::string expectation() const {
    std::string codes;
    for (const Silence& named : case_.findings) codes += (codes.empty() ? "" : ", ") + silenceText(named);
    return case_.verdict.empty() ? codes : codes.empty() ? case_.verdict : case_.verdict + " with " + codes;
  }

  bool printsWhatItShould(const Trial& trial, const Schedule& schedule,
                          const std::vector<std::string>& byRank, const std::string& opening) {
    // Only a search tells the ranks' lines apart.
    const bool searched = trial.job.mode == Mode::Check;
    OutputRules rules = case_.outputRules;
    rules.anyOrder |= !searched;
    const auto [fit, why, marked] = compareOutput(*case_.output, byRank, rules);
    if (fit == OutputComparison::Fit::Yes) return true;
    if (fit == OutputComparison::Fit::Undecided) return end(Status::Incomplete, "incomplete", why);
    if (!isUtf8(*case_.output) && std::all_of(byRank.begin(), byRank.end(), isUtf8))
      throw Refusal("the output_file is not UTF-8 text, unlike what the program prints; save it as UTF-8");
    std::string choices;
    for (const Decision& step : schedule) choices += step.deviates() ? describe(step, "") + "\n" : "";
    keepSchedule(trial, schedule, trial.job.machine, "wrong output");
    return end(
        Status::Failed, "wrong-output", opening + "wrong output: " + why,
        marked + excerpt("This happens when:", choices) + excerpt("Expected:", *case_.output) +
            (searched ? excerpt("Printed, by rank:", outputByRank(byRank)) : excerpt("Printed:", byRank[0])));
  }

  bool survivesSavedSchedules() {
    for (const std::string& name : case_.schedules) {
      const ScheduleFile file = loadSchedule(test_.scenario->locate(name));
      const auto own = std::find(case_.ranks.begin(), case_.ranks.end(), file.job.ranks);
      const bool mine = own == case_.ranks.end() ? test_.index == 0 : *own == test_.ranks();
      if (mine && !survives(file, name)) return false;
    }
    return true;
  }

  bool survives(const ScheduleFile& file, const std::string& name) {
    Trial trial = trialOn(file.job.ranks, file.job.mode);
    trial.arguments = file.arguments;
    // A schedule holds only as much of the input as the program read.
    if (file.input && !case_.input.starts_with(*file.input)) trial.input = *file.input;
    trial.job.schedule = file.job.schedule;
    trial.job.machine = file.job.machine;
    trial.job.seed = file.job.seed;
    const Observation seen = observe(trial);
    if (case_.expectsFinding()) {
      const auto shows = [&seen](const Silence& named) {
        return std::any_of(seen.findings.begin(), seen.findings.end(),
                           [&](const auto& it) { return isAsNamed(it, named); });
      };
      // Only a comparison of schedules shows that the output depends on them.
      const bool needsTwo = !case_.findings.empty() && case_.findings[0].code == "output-depends-on-schedule";
      if (expectedIn(seen) != nullptr || std::any_of(case_.findings.begin(), case_.findings.end(), shows) ||
          (needsTwo && seen.verdict == "ok")) {
        return true;
      }
      return end(
          Status::Failed, "stale-schedule",
          fmt::format("{} no longer shows {}; --update-schedules saves a new one", name, expectation()),
          excerpt("Replay said:", seen.refusal));
    }
    // After a repair, its choices may not come up any more. The search has the last word.
    if (seen.verdict == "refused") return true;
    const std::string opening = "on " + name + ", ";
    const bool sameJob =
        file.job.ranks == test_.ranks() && trial.arguments == case_.arguments && trial.input == case_.input;
    return wentWell(trial, seen, opening) &&
           (!case_.output || !sameJob ||
            printsWhatItShould(trial, trial.job.schedule, {seen.printed}, opening));
  }

  bool findsWhatItShould(Trial& trial, Observation& seen) {
    if (expectedIn(seen) == nullptr && seen.outcome.coverage == Coverage::StoppedAtFault &&
        trial.job.mode == Mode::Check && !case_.findings.empty()) {
      trial.job.search.keepGoing = true;
      seen = observe(trial);
    }
    if (const Sighting* found = expectedIn(seen)) {
      keepSchedule(trial, found->schedule, found->machine, found->title());
      result_.summary = found->title() + ", as expected";
      return true;
    }
    const std::string opening = "expected " + expectation() + ", but ";
    if (isFault(seen)) return blame(trial, seen, opening + "found ");
    if (!wentWell(trial, seen, opening)) return false;
    if (isBounded(seen)) return end(Status::Incomplete, "incomplete", opening + "it is not in " + seen.bound);
    return end(Status::Failed, "missing-finding", opening + "the verdict is ok");
  }

  bool survivesSearch() {
    Trial trial = trialOn(test_.ranks(), case_.job.mode);
    const bool searching = trial.job.mode == Mode::Check;
    if (case_.output && searching) trial.job.search.mostOutputs = kMostOutputs;
    Observation seen = observe(trial);
    if (case_.expectsFinding()) {
      if (!findsWhatItShould(trial, seen)) return false;
      if (case_.verdict != "ok" && case_.verdict != "warning") return true;
      // Under `strict`, the expected warning has stopped the search.
      if (isFault(seen)) return true;
    }
    // A wrong output is a failure even if the search did not end.
    for (const Output& output : seen.outcome.outputs) {
      if (isFault(seen)) break;
      if (!printsWhatItShould(trial, output.schedule, output.byRank, "")) return false;
    }
    if (!wentWell(trial, seen, "")) return false;
    if (case_.output && !searching && !printsWhatItShould(trial, seen.outcome.schedule, {seen.printed}, ""))
      return false;
    if (case_.output && searching && seen.outcome.outputs.empty())
      return end(Status::Incomplete, "incomplete", "the output is too long to be compared");
    if (seen.outcome.moreOutputs && !trial.job.search.acceptsBounded) {
      return end(Status::Incomplete, "incomplete",
                 "the schedules give too many different outputs to compare them all");
    }
    if (!searching) timed_ = seen.outcome;
    if (!case_.expectsFinding()) describeSuccess(seen, searching);
    describeBounds(seen);
    return true;
  }

  void describeSuccess(const Observation& seen, bool searched) {
    result_.summary =
        searched ? "no fault in " + counted(seen.outcome.schedules, "schedule") : "no fault in one run";
    if (!seen.findings.empty()) result_.summary += ", " + counted(seen.findings.size(), "warning");
    for (const Sighting& warning : seen.findings) result_.details += warning.text;
    for (const std::string& remark : seen.remarks) result_.details += "note: " + harmless(remark) + "\n";
  }

  void describeBounds(const Observation& seen) {
    if (case_.job.assumesBuffering) result_.summary += ", assuming that standard sends are buffered";
    if (isBounded(seen)) result_.summary += " (a bounded answer, accepted: it covers " + seen.bound + ")";
    if (seen.outcome.moreOutputs)
      result_.summary +=
          " (only the first " + counted(seen.outcome.outputs.size(), "different output") + " were compared)";
  }

  bool writesWhatItShould() {
    if (!case_.written) return true;
    const auto& [name, expected] = *case_.written;
    const int runs = case_.job.mode == Mode::Check ? 1 + kSeededRuns : 1;
    for (int run = 0; run < runs; ++run) {
      Trial trial = trialOn(test_.ranks(), Mode::Run);
      trial.job.seed += run;
      const Observation seen = observe(trial);
      if (!wentWell(trial, seen, "in a timed run, ")) return false;
      const auto [fit, why, marked] = seen.collected
                                          ? compareFile(expected, *seen.collected, case_.outputRules)
                                          : OutputComparison{OutputComparison::Fit::No, "it was not written"};
      if (fit == OutputComparison::Fit::Yes) continue;
      if (fit == OutputComparison::Fit::Undecided) return end(Status::Incomplete, "incomplete", why);
      keepSchedule(trial, seen.outcome.schedule, trial.job.machine, "wrong file");
      const std::string both =
          excerpt("Expected:", expected) + excerpt("Written:", seen.collected.value_or(""));
      return end(Status::Failed, "wrong-file", "wrong file " + name + ": " + why,
                 isText(expected) ? marked + both : "");
    }
    result_.summary += ", the right " + harmless(name) + " in " + counted(runs, "run");
    return true;
  }

  std::optional<Outcome> timedRun(int ranks) {
    const Trial trial = trialOn(ranks, Mode::Run);
    Observation seen = observe(trial);
    if (!wentWell(trial, seen, "in a timed run on " + counted(ranks, "rank") + ", ")) return std::nullopt;
    return std::move(seen.outcome);
  }

  // `words` puts a figure into words.
  bool isWithin(const Limit& limit, double figure, bool atMost, std::string (*words)(double)) {
    if (limit.empty()) return true;
    const double bound = limit[test_.index];
    if (atMost ? figure <= bound : figure >= bound) {
      result_.summary += ", " + words(figure);
      return true;
    }
    return end(
        Status::Failed, "over-limit",
        fmt::format("{}, but {} is the {} allowed", words(figure), words(bound), atMost ? "most" : "least"));
  }

  bool keepsToLimits() {
    if (case_.mostMessages.empty() && case_.mostBytes.empty() && case_.mostSeconds.empty() &&
        case_.leastSpeedup.empty()) {
      return true;
    }
    if (!timed_ && !(timed_ = timedRun(test_.ranks()))) return false;
    const Seconds time = timed_->simulatedSeconds;
    const bool within =
        isWithin(case_.mostMessages, timed_->summary.messages, true,
                 [](double it) { return counted(it, "message"); }) &&
        isWithin(case_.mostBytes, timed_->summary.bytes, true,
                 [](double it) { return counted(it, "byte"); }) &&
        isWithin(case_.mostSeconds, time, true, [](double it) { return durationInWords(it); });
    if (!within || case_.leastSpeedup.empty()) return within;
    const std::optional<Outcome> base = timedRun(case_.speedupFrom);
    if (base && test_.forMarks) keepSchedule(trialOn(test_.ranks(), Mode::Run), {}, {}, "");
    return base && isWithin(case_.leastSpeedup, time > 0 ? base->simulatedSeconds / time : 1, false,
                            [](double it) { return fmt::format("a speed-up of {:.2f}", it); });
  }

  const Test& test_;
  const Case& case_;
  const Built& built_;
  Workbench& workbench_;
  TestResult result_;
  std::optional<Outcome> timed_;
};

}  // namespace

TestResult Test::blankResult() const {
  return {
      .file = scenario->path, .line = tested->line, .name = tested->name + " on " + counted(ranks(), "rank")};
}

std::vector<Test> testsOf(const Scenario& scenario) {
  std::vector<Test> tests;
  for (const Case& tested : scenario.cases) {
    for (std::size_t index = 0; index < tested.ranks.size(); ++index)
      tests.push_back({&scenario, &tested, index});
  }
  return tests;
}

TestResult examine(const Test& test, const Built& built, Workbench& workbench) {
  return Examination(test, built, workbench).perform();
}

const char* statusName(Status status) {
  constexpr const char* kNames[] = {"passed", "failed", "incomplete", "untested"};
  return kNames[static_cast<int>(status)];
}

}  // namespace mpisim
