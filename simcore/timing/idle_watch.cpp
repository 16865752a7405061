#include "simcore/timing/idle_watch.hpp"

#include "simcore/ranks/this_rank.hpp"
#include "simcore/rules/poll_budget.hpp"

namespace mpisim {
namespace {

constexpr Seconds kPollCost = 200e-9;
constexpr Seconds kClockReadCost = 40e-9;
constexpr std::uint64_t kFirstSample = 64;  // misses
// A loop that reads a clock may only be timing its work, and nothing else limits how far it is hurried.
constexpr double kHurryTowardsTimeout = 1. / 4096;
constexpr double kHurryTowardsEvent = 1. / 256;

}  // namespace

PollingLoop& IdleWatch::beginLoop(RankId rank, std::uint32_t operation) {
  loops_.resize(ranks_);
  ++pollers_;
  loops_[rank] = std::make_unique<PollingLoop>();
  loops_[rank]->operation = operation;
  return *loops_[rank];
}

void IdleWatch::endLoop(RankId rank) {
  loops_[rank].reset();
  --pollers_;
}

Seconds IdleWatch::miss(RankId rank, const Await& poll, const Probe* probe, bool quiet) {
  PollingLoop& loop = *loopOf(rank);
  loop.status.origin = poll.origin;
  if (loop.misses++ < kFirstSample) loop.status.addPoll(poll.requests, probe);
  if (!quiet || loop.activitySeen != activity_) loop.quietMisses = loop.quietWork = 0;
  if (loop.activitySeen != activity_) loop.hurry = {};
  loop.activitySeen = activity_;
  ++loop.quietMisses;
  constexpr double kMostHurry = 5000;
  if (!quiet) return kPollCost * loop.hurry.turn(kHurryTowardsEvent, kMostHurry);
  if (!loop.readsClock) return kPollCost;
  // When nothing else can happen, a loop that watches the clock is hurried towards its timeout.
  return kPollCost * std::clamp(static_cast<double>(loop.quietMisses) / 1000,
                                loop.hurry.turn(kHurryTowardsTimeout, kMostHurry), kMostHurry);
}

IdleWatch::AfterMiss IdleWatch::afterMiss(RankId rank) {
  PollingLoop& loop = *loopOf(rank);
  if (loop.quietMisses > kFirstSample &&
      PollBudget(spinLimit_, pollers_).spent(loop.quietMisses, loop.quietWork)) {
    loop.status.gaveUpAfter = loop.misses;
    return AfterMiss::Park;
  }
  const Address site = loop.status.origin.site;
  if (loop.misses >= kFirstSample && (loop.misses & (loop.misses - 1)) == 0 && !loop.readsClock &&
      loop.misses * 256 >= host_.stateSize(rank)) {
    loop.sampledSite = site;
    loop.samplesLeft = 6;
    loop.sample.reset();
  }
  return loop.samplesLeft > 0 && site == loop.sampledSite ? AfterMiss::Sample : AfterMiss::GoOn;
}

bool IdleWatch::repeats(RankId rank) {
  PollingLoop& loop = *loopOf(rank);
  const Fingerprint print = host_.save(rank, nullptr)->fingerprint;
  const bool same = loop.sample == print && !loop.readsClock;
  if (!loop.sample) loop.sample = print;
  --loop.samplesLeft;
  return same && (!loop.hasEffects || loop.quietMisses >= kFirstSample);
}

void IdleWatch::noteEffort(RankId rank) {
  clockHurry_ = {};
  if (PollingLoop* loop = loopOf(rank)) loop->hurry = {};
}

// A loop that does nothing but watch the clock is hurried, by a thousandth of its time so far at most.
Seconds IdleWatch::costOfClockRead(RankId rank, std::uint64_t instructionsBefore) {
  constexpr std::uint64_t kIdleLoop = 40;
  constexpr std::uint64_t kReadsBeforeHurry = 1'000'000;
  constexpr double kMostHurry = 1000;
  PollingLoop* loop = loopOf(rank);
  if (loop != nullptr) loop->readsClock = true;
  ++clockReads_;
  const bool idle = instructionsBefore <= kIdleLoop && activityAtClockRead_ == activity_ && loop == nullptr;
  activityAtClockRead_ = activity_;
  idleClockReads_ = idle ? idleClockReads_ + 1 : 0;
  if (!idle || instructionsBefore > 0) clockHurry_ = {};
  return kClockReadCost * (idleClockReads_ > kReadsBeforeHurry
                               ? kMostHurry
                               : clockHurry_.turn(kHurryTowardsTimeout, kMostHurry));
}

Fingerprint IdleWatch::outside() const {
  // A mapped file can be read at any time.
  return {clockReads_ + this_rank::realFileUses, this_rank::mapsRealFile ? activity_ + idlePrints_ : 0};
}

bool IdleWatch::print(RankId rank, std::size_t bytes) {
  noteEffort(rank);
  // Each of many ranks may well print a few lines.
  const std::uint64_t unwatched = 16 * static_cast<std::uint64_t>(ranks_);
  if (std::exchange(activityAtPrint_, activity_) != activity_) {
    idlePrints_ = 0;
    printers_.clear();
    endlessPrinters_.clear();
  }
  if (++idlePrints_ <= unwatched || loopOf(rank) != nullptr) return false;
  return this_rank::scrubbing = printers_[rank].wantsLook(bytes);
}

std::optional<Finding> IdleWatch::printsForEver(RankId rank, std::size_t busyEvents) {
  PrintWatch& watch = printers_[rank];
  if (!watch.repeats(host_, rank, outside())) return std::nullopt;
  endlessPrinters_.insert(rank);
  // It could be watching memory that a busy rank will write.
  if (busyEvents >= endlessPrinters_.size()) return std::nullopt;
  return watch.repeatFinding(host_, rank);
}

std::optional<Finding> IdleWatch::sleep(RankId rank, Seconds duration, std::size_t busyEvents) {
  noteEffort(rank);
  PollingLoop* loop = loopOf(rank);
  if (loop != nullptr) loop->hasEffects = true;
  if (std::exchange(activityAtSleep_, activity_) != activity_) sleepers_.clear();
  SleepWatch& watch = sleepers_[rank];
  // It could be waiting for a file that a busy rank will write.
  if (loop != nullptr || !watch.isEndless(duration) || busyEvents >= sleepers_.size()) return std::nullopt;
  return watch.finding(rank, host_.backtrace(rank));
}

}  // namespace mpisim
