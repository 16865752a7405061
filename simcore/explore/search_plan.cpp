#include "simcore/explore/search_plan.hpp"

#include <fmt/core.h>

#include "simcore/explore/presentation.hpp"
#include "simcore/explore/sampling.hpp"

namespace mpisim {
namespace {

// The budget is divided by these.
constexpr std::uint64_t kQuickLook = 800;
constexpr std::uint64_t kFirstLook = 500;
constexpr std::uint64_t kFirstTry = 100;
constexpr std::uint64_t kDeeperPolls = 300;
constexpr std::uint64_t kBoundedAnswer = 10;

// A search is hopeless if, after this share of the budget, it seems to need so many budgets.
struct Checkpoint {
  std::uint64_t divisor;
  double budgets;
};
constexpr Checkpoint kFirstCheckpoint{kFirstTry, 1e4};
constexpr std::array<Checkpoint, 3> kLaterCheckpoints{{{25, 100}, {6, 4}, {1, 0}}};
constexpr double kHopelessWithoutMerging = 30;
constexpr double kSteadyPace = 1.15;

constexpr std::uint32_t kPartsOfEverything = 64;  // for each shard
constexpr std::uint32_t kMostPartsOfASample = 32;
constexpr std::uint64_t kSeedsApart = 1U << 20U;  // from those of the parts of a sample
constexpr int kMostDeviations = 64;

}  // namespace

SearchPlan::SearchPlan(SearchPath& path, Outcome& outcome, std::uint64_t budget, std::uint64_t naturalWork,
                       std::uint64_t naturalChoices)
    : path_(path),
      outcome_(outcome),
      budget_(budget),
      naturalWork_(naturalWork),
      naturalChoices_(naturalChoices) {
  outcome_.coveredDeviations = 0;
  outcome_.randomSchedules = 0;
}

std::function<bool()> SearchPlan::within(std::uint64_t more) const {
  return [this, end = effort() + more] { return effort() > end; };
}

std::vector<std::uint32_t> SearchPlan::ownParts(std::uint32_t parts) const {
  const SearchOptions& options = path_.job.search;
  const bool isAlone = !path_.agreesWithOtherShards();
  std::vector<std::uint32_t> own;
  for (std::uint32_t part = isAlone ? 0 : options.shard - 1; part < parts;
       part += isAlone ? 1 : options.shardCount)
    own.push_back(part);
  return own;
}

void SearchPlan::carryOut() {
  path_.begin(kFirstPollBound);
  coverFewDeviations();
  if (path_.mustStop()) return;
  path_.context.reachedPollBound = false;
  everything_.emplace(path_, Exhaustive::Scope{});
  Prospect prospect = advance(budget_ / kFirstLook, kFirstCheckpoint.budgets);
  const bool isPlainlyForParts = nothingMerges() && budgetsWithoutMerging() * kFirstTry > 2;
  if (prospect != Prospect::Complete && !path_.mustStop() && !isPlainlyForParts)
    prospect = advance(budget_ / kFirstCheckpoint.divisor, kFirstCheckpoint.budgets);
  if (prospect == Prospect::Complete) return concludeComplete(everything_->schedules(), true);
  if (path_.mustStop()) return;
  path_.partFromOtherShards();
  const SearchOptions& options = path_.job.search;
  tryAtRandom(path_, (options.shard - 1) * kSeedsApart, budget_ / kQuickLook / options.shardCount,
              naturalChoices_);
  if (path_.mustStop()) return;
  if (nothingMerges()) return searchWithoutMerging();

  // The first forecast is rough, so a search that seems hopeless gets a second chance after the bounded
  // answer.
  const bool answersEarly = outcome_.hopeless = prospect == Prospect::Hopeless;
  if (answersEarly) {
    giveBoundedAnswer();
    if (options.shardCount > 1) return;
  }
  prospect = Prospect::Open;
  for (const Checkpoint& checkpoint : kLaterCheckpoints) {
    if (prospect == Prospect::Open && !path_.mustStop())
      prospect = advance(budget_ / checkpoint.divisor, checkpoint.budgets);
    outcome_.hopeless = prospect == Prospect::Hopeless && checkpoint.divisor > 1;
    if (prospect != Prospect::Open) break;
  }
  if (prospect == Prospect::Complete) return concludeComplete(everything_->schedules(), false);
  everything_.reset();
  if (!answersEarly) giveBoundedAnswer();
}

bool SearchPlan::nothingMerges() const {
  const Headway headway = everything_->headway();
  return !isSpeedingUp_ && !headway.peersMerge && headway.schedules < spentOnEverything_ &&
         headway.shareOfTree > 0 && headway.forksElsewhere == 0 && naturalWork_ < budget_ / kQuickLook;
}

double SearchPlan::budgetsWithoutMerging() const {
  return static_cast<double>(spentOnEverything_) / everything_->headway().shareOfTree /
         static_cast<double>(budget_);
}

// Where every schedule takes work of its own, nothing is lost by searching in parts.
void SearchPlan::searchWithoutMerging() {
  const double budgets = budgetsWithoutMerging();
  everything_.reset();
  outcome_.shardsWouldHelp = true;
  outcome_.hopeless = budgets > kHopelessWithoutMerging * path_.job.search.shardCount;
  if (outcome_.hopeless || !searchEverythingInParts()) giveBoundedAnswer();
}

void SearchPlan::coverFewDeviations() {
  for (int deviations = 1; deviations <= 2 && naturalWork_ < budget_ / kQuickLook / 4; ++deviations) {
    Exhaustive search(path_, {.deviations = deviations});
    const bool complete = search.search(within(budget_ / kQuickLook));
    outcome_.schedules = std::max(outcome_.schedules, search.schedules());
    if (!complete) return;
    outcome_.coveredDeviations = deviations;
    withinBound_ = search.schedules();
  }
}

// Searches everything until that has taken so much in all.
SearchPlan::Prospect SearchPlan::advance(std::uint64_t until, double hopelessAt) {
  const std::uint64_t start = effort() - spentOnEverything_;
  std::optional<Headway> earlier;
  std::uint64_t earlierWork = 0;
  const bool complete = everything_->search([&] {
    const std::uint64_t spent = effort() - start;
    // A search that is taken up again must first find its way back.
    if (!earlier && spent >= std::max(until / 3, spentOnEverything_ + until / 8)) {
      earlier = everything_->headway();
      earlierWork = spent;
    }
    return spent > until;
  });
  spentOnEverything_ = effort() - start;
  outcome_.schedules = std::max(outcome_.schedules, everything_->schedules());
  if (complete) return Prospect::Complete;
  if (!earlier) return Prospect::Open;
  const auto pace = [](std::uint64_t schedules, std::uint64_t work) {
    return static_cast<double>(schedules) / static_cast<double>(work);
  };
  isSpeedingUp_ = pace(everything_->schedules(), spentOnEverything_) >
                  kSteadyPace * pace(earlier->schedules, earlierWork);
  const double forecast = forecastWork(static_cast<double>(earlierWork), *earlier,
                                       static_cast<double>(spentOnEverything_), everything_->headway());
  return forecast > hopelessAt * static_cast<double>(budget_) ? Prospect::Hopeless : Prospect::Open;
}

bool SearchPlan::searchEverythingInParts() {
  const std::uint32_t parts = kPartsOfEverything * path_.job.search.shardCount;
  const std::function<bool()> enough = within(budget_);
  std::uint64_t schedules = 0;
  bool complete = true;
  const std::vector<std::uint32_t> own = ownParts(parts);
  std::size_t done = 0;
  searchInParts(
      path_, own,
      [&](std::uint32_t part) {
        Exhaustive search(path_, {.part = part, .parts = parts});
        const bool covered = search.search(within(budget_ / 2));
        if (covered && !path_.mustStop()) tryCircles(search);
        return PartResult{search.schedules(), covered};
      },
      [&](const PartResult& result) {
        path_.heartbeat->schedules = schedules = addSchedules(schedules, result.schedules);
        complete = result.complete;
        return ++done < own.size() && complete && !enough();
      });
  outcome_.schedules = std::max(outcome_.schedules, schedules);
  if (!complete || done < own.size()) return false;
  concludeComplete(0, false);
  outcome_.schedules = schedules;
  return true;
}

void SearchPlan::giveBoundedAnswer() {
  if (path_.mustStop()) return;
  const std::uint64_t budget = budget_ / kBoundedAnswer;
  const std::uint64_t start = effort();
  coverGrowingBounds(budget / 2);
  const std::uint64_t spent = (effort() - start) * path_.job.search.shardCount;
  sample(budget - std::min(spent, budget / 2));
  outcome_.shardsWouldHelp = true;
  outcome_.schedules = std::max(outcome_.schedules, addSchedules(withinBound_, outcome_.randomSchedules));
  if (path_.job.search.shardCount > 1)
    outcome_.schedules = addSchedules(withinBound_, outcome_.randomSchedules);
}

void SearchPlan::coverGrowingBounds(std::uint64_t budget) {
  // Every part goes along the natural schedule, and saves it.
  const auto parts = static_cast<std::uint32_t>(
      std::clamp<std::uint64_t>(budget / (16 * naturalWork_ + 1), 1, kMostPartsOfASample / 2));
  const std::vector<std::uint32_t> own = ownParts(parts);
  const std::function<bool()> enough = within(budget * own.size() / parts);
  if (path_.job.search.shard > 1) withinBound_ = 0;
  for (int deviations = outcome_.coveredDeviations + 1;
       !enough() && !path_.mustStop() && deviations <= kMostDeviations; ++deviations) {
    std::uint64_t schedules = 0;
    std::size_t covered = 0;
    searchInParts(
        path_, own,
        [&](std::uint32_t part) {
          Exhaustive search(path_, {.deviations = deviations, .part = part, .parts = parts});
          const bool complete = search.search(within(2 * budget / parts));
          return PartResult{search.schedules(), complete};
        },
        [&](const PartResult& result) {
          schedules = addSchedules(schedules, result.schedules);
          covered += result.complete ? 1 : 0;
          return result.complete;
        });
    if (covered < own.size()) return;
    outcome_.coveredDeviations = deviations;
    withinBound_ = schedules;
  }
}

void SearchPlan::sample(std::uint64_t budget) {
  const auto parts = static_cast<std::uint32_t>(
      std::clamp<std::uint64_t>(budget / (4 * naturalWork_ + 1), 1, kMostPartsOfASample));
  searchInParts(
      path_, ownParts(parts),
      [&](std::uint32_t part) {
        return PartResult{tryAtRandom(path_, 1 + part, budget / parts, naturalChoices_)};
      },
      [&](const PartResult& result) {
        outcome_.randomSchedules += result.schedules;
        path_.heartbeat->schedules = outcome_.randomSchedules;
        return true;
      });
}

void SearchPlan::concludeComplete(std::uint64_t schedules, bool deepens) {
  isComplete_ = true;
  outcome_.schedules = schedules;
  outcome_.coveredDeviations = -1;
  outcome_.randomSchedules = 0;
  outcome_.hopeless = outcome_.shardsWouldHelp = false;
  if (everything_) tryCircles(*everything_);
  everything_.reset();
  const std::uint32_t bound = deepens ? deepenPolls() : kFirstPollBound;
  // Every shard has done all of it.
  if (path_.job.search.shard > 1) outcome_.schedules = 0;
  if (!path_.context.reachedPollBound || path_.outdated() || path_.hasAnswer()) return;
  outcome_.bounded = true;
  outcome_.remarks.push_back(
      fmt::format("The search of polling loops was bounded: a loop that counts or works between its polls "
                  "was tried with success on each of its first {} turns, and, if it polls MPI, after a long "
                  "run of misses.",
                  bound));
}

// A small search is repeated with more turns of each polling loop, for as long as that stays cheap.
std::uint32_t SearchPlan::deepenPolls() {
  bool& reached = path_.context.reachedPollBound;
  const std::function<bool()> enough = within(budget_ / kDeeperPolls);
  std::uint32_t bound = kFirstPollBound;
  for (; reached && bound < kLastPollBound && !path_.mustStop(); bound *= 2) {
    Exhaustive deeper(path_, {.pollBound = bound * 2});
    reached = false;
    if (!deeper.search(enough)) {
      reached = true;
      break;
    }
    outcome_.schedules = deeper.schedules();
  }
  return bound;
}

void SearchPlan::tryCircles(const Exhaustive& search) {
  for (const Schedule& circle : search.circles) {
    if (!path_.hasAnswer()) tryOut(path_, circle);
  }
}

}  // namespace mpisim
