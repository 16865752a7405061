#include "simcore/explore/check.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "simcore/diagnosis/debugger.hpp"
#include "simcore/diagnosis/misuse.hpp"
#include "simcore/explore/exhaustive.hpp"
#include "simcore/explore/sampling.hpp"
#include "simcore/explore/single_execution.hpp"
#include "simcore/rules/line_buffers.hpp"

namespace mpisim {
namespace {

// Budgets are in the runner's effort, not in time, so that every machine takes the same course.
constexpr std::uint64_t kDeviationEffort = 40'000;
constexpr std::uint64_t kSmallSearchEffort = 400'000;
constexpr std::uint64_t kDeeperPollsEffort = 100'000;
constexpr std::uint64_t kRandomEffort = 60'000;
constexpr std::uint64_t kShrinkEffort = 2'000'000;
// Following receives for ready sends costs time with many ranks, so a rehearsal tells whether there are any.
constexpr int kMostRanksThatAlwaysTrack = 256;
constexpr std::size_t kMostOutputKept = 256U << 20U;

ExecutionResult playAloud(SearchPath& path, const Schedule& schedule, const Surroundings& surroundings,
                          bool pauses) {
  SearchContext& context = path.context;
  LineBuffers lines;
  context.settings.print = [&](RankId rank, int stream, std::string_view text) {
    lines.write(rank, stream, text, surroundings.print);
  };
  ExecutionResult played = play(path, schedule, pauses);
  context.settings.print = nullptr;
  lines.flushAll(surroundings.print);
  return played;
}

void noteRefusal(const SearchContext& context, Outcome& outcome) {
  if (!context.refusal) return;
  const Bytes text = context.refusal->data->bytes();
  outcome.refusal.emplace(reinterpret_cast<const char*>(text.data()), text.size());
  outcome.refusalSite = context.refusal->origin.site;
}

void adopt(const ExecutionResult& played, FindingLog& log) {
  for (const Finding& finding : played.findings) {
    if (Evidence* evidence = log.add(finding)) evidence->schedule = played.schedule;
  }
}

Seconds latestClock(const ExecutionState& state) {
  Seconds latest = 0;
  for (RankId rank = 0; rank < state.world.size(); ++rank)
    latest = std::max(latest, state.timeOf(rank).total());
  return latest;
}

class Check {
 public:
  Check(const Job& job, const Surroundings& surroundings)
      : job_(job),
        surroundings_(surroundings),
        path_(job, surroundings),
        context_(path_.context),
        log_(path_.log) {}

  Outcome perform() {
    playNaturally();
    // Whether its receive was sure to be posted can be told only by an execution that expects a ready send.
    if (context_.traits.makesReadySends && !natural_.stopped) playNaturally();
    const bool moreToSee = natural_.choices > 0 || natural_.stuck || !context_.traits.cancelledSites.empty();
    if (moreToSee && !natural_.stopped && !hasAnswer()) {
      do {
        search();
      } while (path_.outdated() && path_.coverage == Coverage::Complete && !context_.refusal && !hasAnswer());
    }
    outcome_.coverage = hasAnswer() ? Coverage::StoppedAtFault : path_.coverage;
    if (log_.hasFault()) outcome_.schedules = std::max<std::uint64_t>(outcome_.schedules, 1);
    if (!log_.hasFault()) noteRefusal(context_, outcome_);
    context_.refusal = nullptr;
    if (!outcome_.refusal) present();
    outcome_.work = context_.runner.effort();
    for (std::uint32_t left = context_.traits.variationsUsed; left != 0; left &= left - 1)
      outcome_.variationsUsed.push_back(static_cast<Variation>(std::countr_zero(left)));
    outcome_.outputs = std::move(path_.outputs);
    outcome_.moreOutputs = path_.moreOutputs;
    return std::move(outcome_);
  }

 private:
  struct Piece {
    RankId rank;
    int stream;
    std::size_t length;
  };

  bool hasAnswer() const { return log_.hasFault() && !job_.search.keepGoing; }

  void playNaturally() {
    Printout& printout = path_.reference;
    printout.assign(job_.ranks, {});
    pieces_.clear();
    std::size_t size = 0;
    context_.settings.print = [&](RankId rank, int stream, std::string_view text) {
      size += text.size() + sizeof(Piece);
      if (size > kMostOutputKept) return;
      printout[rank][stream - 1] += text;
      pieces_.push_back({rank, stream, text.size()});
    };
    natural_ = play(path_, {});
    context_.settings.print = nullptr;
    keptAllOutput_ = size <= kMostOutputKept;
    adopt(natural_, log_);
    path_.noteOutput([this] { return natural_.schedule; });
    naturalFindings_ = log_.entries().size();
    outcome_.schedules = natural_.stopped || job_.search.shard > 1 ? 0 : 1;
    outcome_.programStatus = path_.execution().now.status;
    outcome_.simulatedSeconds = latestClock(path_.execution().now);
    path_.comparesOutput = keptAllOutput_ && job_.search.mostOutputs == 0 && !natural_.stuck &&
                           !log_.hasFault() && log_.isNew(outputDiffers(0, "", 0, ""));
    if (!keptAllOutput_)
      outcome_.remarks.emplace_back("The output is too long to be compared between schedules.");
  }

  std::function<bool()> within(std::uint64_t effort) const {
    return [this, end = context_.runner.effort() + effort] { return context_.runner.effort() > end; };
  }

  void search() {
    std::uint64_t sampled = 1;
    for (int deviations = 1; deviations <= 2; ++deviations) {
      path_.begin(kFirstPollBound);
      outcome_.schedules = sampled =
          std::max(sampled, tryFewDeviations(path_, deviations, within(kDeviationEffort)));
      if (path_.mustStop()) return;
    }
    Exhaustive exhaustive(path_, kFirstPollBound);
    context_.reachedPollBound = false;
    if (exhaustive.search({}, within(kSmallSearchEffort))) {
      outcome_.schedules = exhaustive.schedules();
      tryCircles(exhaustive);
      deepenPolls();
      if (job_.search.shard > 1) outcome_.schedules = 0;
      return;
    }
    outcome_.schedules = std::max(sampled, exhaustive.schedules());
    if (path_.mustStop()) return;
    path_.partFromOtherShards();
    path_.begin(kFirstPollBound);
    sampled += tryAtRandom(path_, job_.search.shard, within(kRandomEffort));
    outcome_.schedules = std::max(sampled, outcome_.schedules);
    if (!path_.mustStop()) searchAtLength(exhaustive);
  }

  void searchAtLength(Exhaustive& exhaustive) {
    const SearchOptions& options = job_.search;
    // A search that clearly will not end spends the last of its time all over the space.
    std::uint32_t calls = 0;
    const auto hopeless = [&] {
      return ++calls % 256 == 0 && path_.secondsSpent() > 0.75 * options.timeLimit &&
             exhaustive.progress() * options.jobs < 0.1;
    };
    // Helpers give back no outputs.
    const int helpers = context_.keepsOutput ? 0 : options.jobs - 1;
    const bool complete = exhaustive.search({helpers, options.shard, options.shardCount}, hopeless);
    outcome_.schedules =
        complete ? exhaustive.schedules() : std::max(outcome_.schedules, exhaustive.schedules());
    if (complete) {
      remarkOnPolls(kFirstPollBound);
      return tryCircles(exhaustive);
    }
    if (hasAnswer() || path_.outdated() || context_.refusal) return;
    if (const Schedule lead = exhaustive.helpersLead(); !lead.empty()) tryOut(lead);
    if (path_.mustStop()) return;
    path_.begin(kFirstPollBound);
    tryAtRandom(path_, options.shardCount + options.shard, [] { return false; });
  }

  // A small search is repeated with more turns of each polling loop, for as long as that stays cheap.
  void deepenPolls() {
    const std::function<bool()> enough = within(kDeeperPollsEffort);
    std::uint32_t bound = kFirstPollBound;
    while (context_.reachedPollBound && bound < kLastPollBound && !path_.mustStop()) {
      Exhaustive deeper(path_, bound * 2);
      context_.reachedPollBound = false;
      if (!deeper.search({}, enough)) {
        context_.reachedPollBound = true;
        break;
      }
      bound *= 2;
      outcome_.schedules = deeper.schedules();
    }
    if (!path_.outdated()) remarkOnPolls(bound);
  }

  void remarkOnPolls(std::uint32_t bound) {
    if (!context_.reachedPollBound || hasAnswer()) return;
    outcome_.bounded = true;
    outcome_.remarks.push_back(
        fmt::format("The search of polling loops was bounded: a loop that counts or works between its polls "
                    "was tried with success on each of its first {} turns, and with a long run of misses.",
                    bound));
  }

  void tryCircles(const Exhaustive& exhaustive) {
    for (const Schedule& circle : exhaustive.circles) {
      if (!hasAnswer()) tryOut(circle);
    }
  }

  void tryOut(const Schedule& schedule) {
    const ExecutionResult played = playToTheEnd(schedule);
    if (!played.misfit) adopt(played, log_);
  }

  // What has been found deserves its report, whatever the clock says.
  std::function<bool()> withGrace() const {
    constexpr double kGraceSeconds = 2;
    const double end = std::max(job_.search.timeLimit, path_.secondsSpent()) + kGraceSeconds;
    return [this, end] { return path_.secondsSpent() > end; };
  }

  ExecutionResult playToTheEnd(const Schedule& schedule) {
    auto usual = std::exchange(context_.shouldStop, withGrace());
    ExecutionResult played = play(path_, schedule);
    context_.shouldStop = std::move(usual);
    return played;
  }

  // True if the schedule shows the evidence's finding, and then the evidence is replaced by it.
  bool confirm(Evidence& evidence, const Schedule& schedule, std::size_t mostDeviations) {
    ExecutionResult played = play(path_, schedule);
    context_.refusal = nullptr;
    const auto same =
        std::find_if(played.findings.begin(), played.findings.end(),
                     [&](const Finding& finding) { return causeOf(finding) == causeOf(evidence.finding); });
    const bool fits = !played.misfit || played.onlyLeftSteps;
    if (!fits || same == played.findings.end() || deviationsOf(played.schedule).size() > mostDeviations)
      return false;
    evidence.finding = std::move(*same);
    evidence.schedule = std::move(played.schedule);
    return true;
  }

  void shrink(Evidence& evidence, const std::function<bool()>& enough) {
    const bool aboutOutput = evidence.finding.code == kOutputDiffers;
    context_.settings.reference = aboutOutput ? &path_.reference : nullptr;
    if (aboutOutput) evidence.contrast = natural_.schedule;
    confirm(evidence, Schedule(evidence.schedule), ~std::size_t{0});
    Schedule deviations = deviationsOf(evidence.schedule);
    for (std::size_t chunk = (deviations.size() + 1) / 2; chunk > 0 && !enough();) {
      bool shrunk = false;
      for (std::size_t first = 0; first < deviations.size() && !enough();) {
        Schedule fewer = deviations;
        fewer.erase(fewer.begin() + first, fewer.begin() + std::min(first + chunk, fewer.size()));
        if (!fewer.empty() && confirm(evidence, fewer, deviations.size() - 1)) {
          deviations = deviationsOf(evidence.schedule);
          shrunk = true;
        } else {
          first += chunk;
        }
      }
      if (!shrunk || chunk > 1) chunk /= 2;
    }
    context_.settings.reference = nullptr;
  }

  void printNaturalOutput() {
    LineBuffers lines;
    std::vector<std::array<std::size_t, 2>> printed(job_.ranks);
    for (const auto [rank, stream, length] : pieces_) {
      std::size_t& offset = printed[rank][stream - 1];
      lines.write(rank, stream, std::string_view(path_.reference[rank][stream - 1]).substr(offset, length),
                  surroundings_.print);
      offset += length;
    }
    lines.flushAll(surroundings_.print);
  }

  void present() {
    context_.shouldStop = withGrace();
    context_.settings = {};
    std::vector<Evidence>& findings = outcome_.findings = log_.take();
    const std::function<bool()> enough = within(kShrinkEffort);
    for (std::size_t i = naturalFindings_; i < findings.size(); ++i) shrink(findings[i], enough);
    // A schedule that fails is bound to print something else.
    std::erase_if(findings, [&](const Evidence& evidence) {
      if (evidence.finding.code != kOutputDiffers || !log_.hasFault()) return false;
      const ExecutionResult played = play(path_, evidence.schedule);
      return std::any_of(played.findings.begin(), played.findings.end(), std::mem_fn(&Finding::isFault));
    });
    const auto fault = std::find_if(findings.begin(), findings.end(),
                                    [&](const Evidence& evidence) { return log_.counts(evidence.finding); });
    if (fault == findings.end()) return;
    if (keptAllOutput_ && static_cast<std::size_t>(fault - findings.begin()) < naturalFindings_) {
      printNaturalOutput();
    } else {
      context_.shouldStop = withGrace();
      const ExecutionResult played = playAloud(path_, fault->schedule, surroundings_, false);
      outcome_.programStatus = path_.execution().now.status;
      // A fault that does not stop its schedule must not hide those behind it.
      for (const Evidence& evidence : findings) log_.add(evidence.finding);
      for (const Finding& finding : played.findings) {
        if (log_.add(finding) != nullptr) findings.push_back({finding, played.schedule});
      }
    }
    if (outcome_.programStatus == 0) outcome_.programStatus = 1;
  }

  const Job& job_;
  const Surroundings& surroundings_;
  SearchPath path_;
  SearchContext& context_;
  FindingLog& log_;
  Outcome outcome_;
  ExecutionResult natural_;
  std::size_t naturalFindings_ = 0;
  std::vector<Piece> pieces_;  // of the natural output, in order
  bool keptAllOutput_ = true;
};

}  // namespace

Outcome check(const Job& job, const Surroundings& surroundings) { return Check(job, surroundings).perform(); }

Outcome follow(const Job& job, const Surroundings& surroundings) {
  SearchPath path(job, surroundings);
  if (job.ranks > kMostRanksThatAlwaysTrack) {
    play(path, job.schedule, job.pauseAtOpenChoice);
    path.context.refusal = nullptr;
  } else {
    path.context.traits.makesReadySends = true;
  }
  const DebuggerView view([&] { return path.execution().scene(); }, job.ranks);
  path.context.settings.trace = surroundings.trace;
  ExecutionResult played = playAloud(path, job.schedule, surroundings, job.pauseAtOpenChoice);
  const ExecutionState& end = path.execution().now;

  Outcome outcome;
  outcome.coverage = path.coverage;
  outcome.refusal = played.misfit;
  noteRefusal(path.context, outcome);
  adopt(played, path.log);
  outcome.programStatus = end.status == 0 && played.stuck ? 1 : end.status;
  outcome.simulatedSeconds = latestClock(end);
  outcome.findings = path.log.take();
  outcome.schedule = std::move(played.schedule);
  outcome.pause = std::move(played.pause);
  if (job.underDebugger && played.stuck && !end.anyDead) {
    const RankId rank = played.findings.back().places.front().ranks.front();
    path.context.runner.load(rank, end.ranks[rank].at.get());
    showFault(rank);
  }
  return outcome;
}

}  // namespace mpisim
