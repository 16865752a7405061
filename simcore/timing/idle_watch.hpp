// Watches the ranks that only poll, sleep or read the clock: hurries them on, and tells when they wait in
// vain.
#pragma once

#include <algorithm>
#include <map>
#include <memory>
#include <set>

#include "simcore/diagnosis/print_watch.hpp"
#include "simcore/diagnosis/rank_status.hpp"
#include "simcore/diagnosis/sleep_watch.hpp"

namespace mpisim {

// Code that is not counted takes no time, so a loop of it would need millions of turns to wait for a second,
// and each is slow in a process of its own. Once it has had many in a row, each lasts a share of its wait so
// far.
class Hurry {
 public:
  // Counts a turn, and returns how many usual ones it stands for.
  double turn(double share, double most) {
    const double length = std::clamp(waited_ * share, 1.0, most);
    waited_ += length;
    return length;
  }

 private:
  double waited_ = 0;
};

// Polls that found nothing, with no other operation between them.
struct PollingLoop {
  std::uint64_t misses = 0;
  std::uint64_t quietMisses = 0;  // since anything else last happened
  std::uint64_t quietWork = 0;
  Hurry hurry;
  std::uint64_t activitySeen = 0;
  std::uint32_t operation = 0;
  bool readsClock = false;
  std::optional<Origin> waitingIn;  // the miss since which it has done next to nothing
  bool hasEffects = false;
  Address sampledSite = 0;
  int samplesLeft = 0;
  std::optional<Fingerprint> sample;
  RankStatus status;
};

class IdleWatch {
 public:
  enum class AfterMiss : std::uint8_t { GoOn, Sample, Park };

  IdleWatch(RankHost& host, int ranks, std::uint64_t spinLimit)
      : host_(host), ranks_(ranks), spinLimit_(spinLimit) {}

  PollingLoop* loopOf(RankId rank) const { return pollers_ == 0 ? nullptr : loops_[rank].get(); }
  PollingLoop& beginLoop(RankId rank, std::uint32_t operation);
  // The rank does something else than miss a poll.
  void noteActivity(RankId rank) {
    ++activity_;
    if (loopOf(rank) != nullptr) endLoop(rank);
  }
  bool hasMissedActivity(RankId rank) const { return loopOf(rank)->activitySeen != activity_; }

  // Counts a miss, and returns what it costs. `quiet` says that no event of any interest is pending.
  Seconds miss(RankId rank, const Await& poll, const Probe* probe, bool quiet);
  AfterMiss afterMiss(RankId rank);
  // A suspended rank whose state repeats will poll in the same way until something reaches it.
  bool repeats(RankId rank);

  // The rank has computed, printed or slept, and so does more than wait.
  void noteEffort(RankId rank);
  Seconds costOfClockRead(RankId rank, std::uint64_t instructionsBefore);
  // A finding if the rank sleeps for ever. `busyEvents` are those that are not output or wakes of pollers.
  std::optional<Finding> sleep(RankId rank, Seconds duration, std::size_t busyEvents);

  // Counts a write. If true, suspend the rank and ask printsForEver().
  bool print(RankId rank, std::size_t bytes);
  std::optional<Finding> printsForEver(RankId rank, std::size_t busyEvents);
  // Changes whenever a rank may have learnt something from the clock or from a real file.
  Fingerprint outside() const;

 private:
  void endLoop(RankId rank);

  RankHost& host_;
  int ranks_;
  std::uint64_t spinLimit_;
  std::vector<std::unique_ptr<PollingLoop>> loops_;  // empty until a rank polls
  std::uint64_t pollers_ = 0;
  std::uint64_t activity_ = 0;
  std::uint64_t activityAtClockRead_ = 0;
  std::uint64_t idleClockReads_ = 0;
  Hurry clockHurry_;
  std::uint64_t activityAtSleep_ = 0;
  std::map<RankId, SleepWatch> sleepers_;  // since then
  std::uint64_t clockReads_ = 0;
  std::uint64_t activityAtPrint_ = 0;
  std::uint64_t idlePrints_ = 0;
  std::map<RankId, PrintWatch> printers_;  // since then
  std::set<RankId> endlessPrinters_;
};

}  // namespace mpisim
