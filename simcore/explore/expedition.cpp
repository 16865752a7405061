#include "simcore/explore/expedition.hpp"

#include <unistd.h>

#include <ctime>

#include "simcore/diagnosis/deadlock.hpp"
#include "simcore/diagnosis/misuse.hpp"
#include "simcore/explore/playthrough.hpp"

namespace mpisim {
namespace {

double realSeconds() {
  timespec time{};
  ::clock_gettime(CLOCK_MONOTONIC, &time);
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) * 1e-9;
}

}  // namespace

Expedition::Expedition(const Job& asked, const Surroundings& surroundings)
    : job(asked),
      log(asked),
      executor(asked, surroundings.host, surroundings.heartbeat, log),
      heartbeat(&surroundings.heartbeat),
      host_(surroundings.host),
      start_(realSeconds()),
      memoryLimit_(asked.memoryLimit / 4) {
  executor.shouldStop = [this] { return atLimit(); };
  executor.keepsOutput = job.search.mostOutputs > 0;
}

double Expedition::secondsSpent() const { return realSeconds() - start_; }

bool Expedition::atLimit() {
  if (host_.engineMemory() > memoryLimit_) executor.stepper.forgetSteps();
  if (heartbeat->interrupted) {
    coverage = Coverage::Interrupted;
  } else if (job.mode == Mode::Check && secondsSpent() > job.search.timeLimit) {
    coverage = Coverage::OutOfTime;
  } else if (host_.engineMemory() > memoryLimit_) {
    coverage = Coverage::OutOfMemory;
  }
  stopped_ = coverage != Coverage::Complete;
  return stopped_;
}

void Expedition::becomeHelper() {
  isHelper_ = true;
  heartbeat = new Heartbeat;
  executor.stepper.setHeartbeat(*heartbeat);
  memoryLimit_ /= job.search.jobs;
}

void Expedition::begin(std::uint32_t pollBound) {
  executor.settings = {.savesSteps = true, .trustsSendRecord = true, .pollBound = pollBound};
  executor.settings.reference = comparesOutput ? &reference : nullptr;
  loreAtBegin_ = executor.lore.size();
  path_.clear();
  heartbeat->deviationCount = 0;
  executor.restart();
}

void Expedition::found(const Finding& finding) {
  if (!log.isNew(finding)) return;
  ++discoveries;
  if (isHelper_) return;
  log.add(finding)->schedule = schedule();
  if (finding.code != kOutputDiffers) return;
  // From here on, what has been printed no longer tells situations apart.
  comparesOutput = false;
  executor.settings.reference = nullptr;
}

Executor::Halt Expedition::proceed() {
  const Executor::Halt halt = executor.proceed();
  Situation& now = executor.now;
  if (halt == Executor::Halt::Impossible || !now.promises.empty()) return halt;
  for (const Ref<SharedFinding>& each : now.unreported) found(each->finding);
  now.unreported.clear();
  if (halt == Executor::Halt::Finished) noteOutput([this] { return schedule(); });
  if (halt == Executor::Halt::Stuck && !now.anyDead) {
    executor.saveRanks();
    found(explainDeadlock(executor.scene()));
  }
  return halt;
}

void Expedition::noteOutput(const std::function<Schedule()>& itsSchedule) {
  if (!executor.keepsOutput || executor.now.anyDead || executor.now.ended < job.ranks) return;
  std::vector<std::string> byRank;
  byRank.reserve(job.ranks);
  for (const RankPosition& position : executor.now.ranks) byRank.push_back(Printed::whole(position.output));
  if (!knownOutputs_.insert(byRank).second) return;
  moreOutputs = std::ssize(outputs) == job.search.mostOutputs;
  executor.keepsOutput = !moreOutputs;
  if (!moreOutputs) outputs.push_back({itsSchedule(), std::move(byRank)});
}

void Expedition::take(const Option& option, const Option* natural) {
  const std::uint32_t deviations = heartbeat->deviationCount;
  path_.push_back({option, natural != nullptr ? std::optional(*natural) : std::nullopt, deviations});
  if ((natural == nullptr || natural->pick != option.pick || natural->key != option.key) &&
      deviations < heartbeat->deviations.size()) {
    heartbeat->deviations[deviations] = {option.key, option.pick, naturalPickFor(option, natural)};
    heartbeat->deviationCount = deviations + 1;
  }
  executor.take(option);
}

void Expedition::returnTo(const Situation& situation, std::size_t depth) {
  executor.now = situation;
  if (depth == path_.size()) return;
  heartbeat->deviationCount = path_[depth].deviationsBefore;
  path_.resize(depth);
}

Schedule Expedition::schedule() const {
  Schedule decisions;
  for (const Taken& taken : path_)
    append(decisions, decisionFor(taken.option, taken.natural ? &*taken.natural : nullptr));
  return decisions;
}

}  // namespace mpisim
