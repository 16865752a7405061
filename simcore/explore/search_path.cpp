#include "simcore/explore/search_path.hpp"

#include <unistd.h>

#include <ctime>

#include "simcore/diagnosis/misuse.hpp"
#include "simcore/explore/single_execution.hpp"
#include "simcore/explore/stuck_execution.hpp"

namespace mpisim {
namespace {

double realSeconds() {
  timespec time{};
  ::clock_gettime(CLOCK_MONOTONIC, &time);
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) * 1e-9;
}

}  // namespace

SearchPath::SearchPath(const Job& asked, const Surroundings& surroundings)
    : job(asked),
      log(asked),
      context(asked, surroundings.host, surroundings.heartbeat, log),
      heartbeat(&surroundings.heartbeat),
      surroundings_(surroundings),
      start_(realSeconds()),
      memoryLimit_(asked.memoryLimit / 4) {
  context.shouldStop = [this] { return atLimit(); };
  context.keepsOutput = job.search.mostOutputs > 0;
}

double SearchPath::secondsSpent() const { return realSeconds() - start_; }

bool SearchPath::atLimit() {
  if (surroundings_.host.engineMemory() > memoryLimit_) context.runner.forgetSteps();
  if (heartbeat->interrupted) {
    coverage = Coverage::Interrupted;
  } else if (context.runner.effort() > mostEffort) {
    coverage = Coverage::OutOfBudget;
  } else if (job.mode == Mode::Check && secondsSpent() > job.search.timeLimit) {
    coverage = Coverage::OutOfTime;
  } else if (surroundings_.host.engineMemory() > memoryLimit_) {
    coverage = Coverage::OutOfMemory;
  }
  if (stretchStart_ && context.runner.effort() - *stretchStart_ > longestStretch) {
    isAstray = true;
    noteDiscovery();
  }
  stopped_ = coverage != Coverage::Complete;
  return stopped_ || isAstray;
}

void SearchPath::becomeHelper() {
  isHelper_ = true;
  discovered_ = false;
  heartbeat = new Heartbeat;
  context.runner.setHeartbeat(*heartbeat);
  memoryLimit_ /= job.search.jobs;
}

void SearchPath::begin(std::uint32_t pollBound) {
  context.settings = {.savesSteps = true, .trustsSendRecord = true, .pollBound = pollBound};
  context.settings.reference = comparesOutput ? &reference : nullptr;
  traitsAtBegin_ = context.traits.size();
  recalledAtBegin_ = context.traits.recalledSites.size();
  observedOutputAtBegin_ = context.observesOutput();
  restart();
}

Execution& SearchPath::restart() {
  path_.clear();
  heartbeat->deviationCount = 0;
  context.runner.letReceivesForget(context.settings.script == nullptr ? &context.traits.recalledSites
                                                                      : nullptr);
  return execution_.emplace(context, surroundings_);
}

void SearchPath::found(const Finding& finding) {
  if (!log.isNew(finding)) return;
  noteDiscovery();
  if (isHelper_) return;
  log.add(finding)->schedule = schedule();
  if (finding.code != kOutputDiffers) return;
  // From here on, what has been printed no longer tells states apart.
  comparesOutput = false;
  context.settings.reference = nullptr;
}

Execution::Halt SearchPath::proceed() {
  stretchStart_ = context.runner.effort();
  const Execution::Halt halt = execution_->proceed();
  stretchStart_.reset();
  ExecutionState& now = execution_->now;
  // A receive has forgotten what it turned out to need, so this execution is not a true one.
  if (context.traits.recalledSites.size() != recalledAtBegin_) {
    context.refusal = nullptr;
    return Execution::Halt::Stopped;
  }
  if (halt == Execution::Halt::Impossible || !now.promises.empty()) return halt;
  for (const Ref<SharedFinding>& each : now.unreported) found(each->finding);
  now.unreported.clear();
  if (halt == Execution::Halt::Finished) noteOutput([this] { return schedule(); });
  if (halt == Execution::Halt::Stuck && !now.anyDead) noteDeadlock();
  return halt;
}

void SearchPath::noteDeadlock() {
  execution_->fingerprint();
  const Scene scene = execution_->scene();
  const Knot knot(scene);
  // Once for each line is enough, since the search goes on behind the deadlock anyway.
  if (!knot.cycleOfSend.empty() && !sendsTried_.insert(knot.positions[knot.cycleOfSend.front()].site).second)
    return;
  found(explainStuck(*execution_, context, knot));
}

void SearchPath::noteOutput(const std::function<Schedule()>& itsSchedule) {
  if (!context.keepsOutput || execution_->now.anyDead || execution_->now.ended < job.ranks) return;
  std::vector<std::string> byRank;
  byRank.reserve(job.ranks);
  for (RankId rank = 0; rank < job.ranks; ++rank)
    byRank.push_back(Printed::whole(execution_->now.ranks[rank].output));
  if (!knownOutputs_.insert(byRank).second) return;
  noteDiscovery();
  moreOutputs = std::ssize(outputs) == job.search.mostOutputs;
  context.keepsOutput = !moreOutputs;
  if (!moreOutputs) outputs.push_back({itsSchedule(), std::move(byRank)});
}

void SearchPath::take(const Option& option, const Option* natural) {
  const std::uint32_t deviations = heartbeat->deviationCount;
  path_.push_back({option, natural != nullptr ? std::optional(*natural) : std::nullopt, deviations});
  if ((natural == nullptr || natural->pick != option.pick || natural->key != option.key) &&
      deviations < heartbeat->deviations.size()) {
    heartbeat->deviations[deviations] = {option.key, option.pick, naturalPickFor(option, natural)};
    heartbeat->deviationCount = deviations + 1;
  }
  context.runner.charge(1);
  execution_->take(option);
}

void SearchPath::returnTo(const Execution::Mark& mark, std::size_t depth) {
  execution_->rewind(mark);
  if (depth == path_.size()) return;
  heartbeat->deviationCount = path_[depth].deviationsBefore;
  path_.resize(depth);
}

Schedule SearchPath::schedule() const {
  Schedule decisions;
  for (const Taken& taken : path_)
    append(decisions, decisionFor(taken.option, taken.natural ? &*taken.natural : nullptr));
  return decisions;
}

}  // namespace mpisim
