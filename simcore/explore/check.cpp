#include "simcore/explore/check.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "simcore/explore/exhaustive.hpp"
#include "simcore/explore/natural_schedule.hpp"
#include "simcore/explore/presentation.hpp"
#include "simcore/explore/sampling.hpp"

namespace mpisim {
namespace {

// Budgets are in the runner's effort, not in time, so that every machine takes the same course.
constexpr std::uint64_t kDeviationEffort = 40'000;
constexpr std::uint64_t kSmallSearchEffort = 400'000;
constexpr std::uint64_t kDeeperPollsEffort = 100'000;
constexpr std::uint64_t kRandomEffort = 60'000;

class Check {
 public:
  Check(const Job& job, const Surroundings& surroundings)
      : job_(job),
        surroundings_(surroundings),
        path_(job, surroundings),
        context_(path_.context),
        log_(path_.log) {}

  Outcome perform() {
    natural_.play(outcome_);
    if (natural_.leavesMoreToSee() && !hasAnswer()) {
      do {
        search();
      } while (path_.outdated() && path_.coverage == Coverage::Complete && !context_.refusal && !hasAnswer());
    }
    outcome_.coverage = hasAnswer() ? Coverage::StoppedAtFault : path_.coverage;
    if (log_.hasFault()) outcome_.schedules = std::max<std::uint64_t>(outcome_.schedules, 1);
    present(path_, natural_, surroundings_, outcome_);
    outcome_.work = context_.runner.effort();
    for (std::uint32_t left = context_.traits.variationsUsed; left != 0; left &= left - 1)
      outcome_.variationsUsed.push_back(static_cast<Variation>(std::countr_zero(left)));
    outcome_.outputs = std::move(path_.outputs);
    outcome_.moreOutputs = path_.moreOutputs;
    return std::move(outcome_);
  }

 private:
  bool hasAnswer() const { return log_.hasFault() && !job_.search.keepGoing; }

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
    if (const Schedule lead = exhaustive.helpersLead(); !lead.empty()) tryOut(path_, lead);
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
                    "was tried with success on each of its first {} turns, and, if it polls MPI, with a long "
                    "run of misses.",
                    bound));
  }

  void tryCircles(const Exhaustive& exhaustive) {
    for (const Schedule& circle : exhaustive.circles) {
      if (!hasAnswer()) tryOut(path_, circle);
    }
  }

  const Job& job_;
  const Surroundings& surroundings_;
  SearchPath path_;
  SearchContext& context_;
  FindingLog& log_;
  Outcome outcome_;
  NaturalSchedule natural_{path_};
};

}  // namespace

Outcome check(const Job& job, const Surroundings& surroundings) { return Check(job, surroundings).perform(); }

}  // namespace mpisim
