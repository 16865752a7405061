#include "simcore/explore/check.hpp"

#include <fmt/core.h>

#include "simcore/explore/natural_schedule.hpp"
#include "simcore/explore/presentation.hpp"
#include "simcore/explore/search_plan.hpp"

namespace mpisim {
namespace {

// A contrasting machine is only sampled: it gets the beginning of a plan this many times as large.
constexpr std::uint64_t kPlanPerSample = 60;
// The plan keeps to its budget only between choices.
constexpr std::uint64_t kMostBudgets = 3;
// How far an execution may go without a choice before it is looked into: so many natural ones, and a little.
constexpr std::uint64_t kStretchFactor = 8;
constexpr std::uint64_t kShortestStretch = 20'000;

// Returns whether it covered every schedule.
bool searchBeyond(const NaturalSchedule& natural, SearchPath& path, Outcome& outcome, std::uint64_t budget) {
  const std::uint64_t naturalWork = path.context.runner.effort();
  path.longestStretch = kStretchFactor * (naturalWork + kShortestStretch);
  while (true) {
    path.mostEffort = std::min(path.mostEffort, naturalWork + kMostBudgets * (budget + naturalWork));
    SearchPlan plan(path, outcome, budget, naturalWork, natural.result().choices);
    plan.carryOut();
    if (std::exchange(path.isAstray, false)) {
      tryOut(path, path.schedule());
      path.longestStretch *= kStretchFactor;
    } else if (!path.outdated()) {
      return plan.isComplete();
    }
    if (path.coverage != Coverage::Complete || path.context.refusal || path.hasAnswer()) return false;
  }
}

}  // namespace

Outcome check(const Job& job, const Surroundings& surroundings) {
  SearchPath path(job, surroundings);
  std::uint64_t budget = job.search.budget > 0 ? job.search.budget : kDefaultBudget;
  if (job.machine.variation != Variation::None)
    path.mostEffort = std::exchange(budget, budget * kPlanPerSample);

  Outcome outcome;
  NaturalSchedule natural(path);
  natural.play(outcome);
  const bool searches = natural.leavesMoreToSee() && !path.hasAnswer();
  const bool complete = !searches || searchBeyond(natural, path, outcome, budget);
  outcome.coverage = path.coverage;
  if (!complete && path.coverage == Coverage::Complete) outcome.coverage = Coverage::OutOfBudget;
  if (path.hasAnswer()) outcome.coverage = Coverage::StoppedAtFault;
  if (path.log.hasFault()) outcome.schedules = std::max<std::uint64_t>(outcome.schedules, 1);
  if (outcome.coverage == Coverage::Complete && path.context.traits.reachedThreadBound) {
    outcome.bounded = true;
    outcome.remarks.push_back(fmt::format(
        "The order of threads was bounded: a thread that loops without sending or receiving could be "
        "overtaken on "
        "its first {} turns at each place, or on the first if it polls, sleeps or is in an OpenMP team.",
        kThreadLapBound));
  }
  outcome.work = path.context.runner.effort();

  present(path, natural, surroundings, outcome);
  for (std::uint32_t left = path.context.traits.variationsUsed; left != 0; left &= left - 1)
    outcome.variationsUsed.push_back(static_cast<Variation>(std::countr_zero(left)));
  outcome.outputs = std::move(path.outputs);
  outcome.moreOutputs = path.moreOutputs;
  return outcome;
}

}  // namespace mpisim
