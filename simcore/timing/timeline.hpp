// Each rank's clock, and whose turn it is.
//
// A rank runs ahead of the event queue for as long as nothing that it learns depends on time. Before
// anything that does, it lets the queue catch up with it.
#pragma once

#include <utility>

#include "simcore/base/seldom.hpp"
#include "simcore/computing/work.hpp"
#include "simcore/job/outcome.hpp"
#include "simcore/timing/event_queue.hpp"

namespace mpisim {

class Timeline final : EventTarget {
 public:
  enum class State : std::uint8_t { Running, CatchingUp, Blocked, Parked, Ended, Dead };

  Timeline(int ranks, RunSummary& summary) : summary_(summary), ranks_(ranks) {}

  EventQueue events;
  Seconds deadline = kNever;  // nothing happens after it
  bool othersCanRun = true;   // without an event, so that the queue's next time is no guide
  std::vector<RankId> woken;

  Seconds clock(RankId rank) const { return ranks_[rank].clock; }
  void prefetch(RankId rank) const { prefetchObject(ranks_[rank]); }
  State state(RankId rank) const { return ranks_[rank].state; }
  bool isOver(RankId rank) const { return state(rank) == State::Ended || state(rank) == State::Dead; }
  void setState(RankId rank, State state) { ranks_[rank].state = state; }
  void setSpeed(RankId rank, Seconds perInstruction) {
    ranks_[rank].secondsPerTick = perInstruction / kTicksPerInstruction;
  }

  // Moves a clock on, and adds the time to one of the summary's sums.
  void spend(RankId rank, Seconds duration, Seconds RunSummary::*sum) {
    ranks_[rank].clock += duration;
    summary_.*sum += duration;
  }
  void recountAsWaiting(Seconds computing) {
    summary_.computing -= computing;
    summary_.waiting += computing;
  }
  Seconds timeFor(RankId rank, double instructions) const {
    return instructions * kTicksPerInstruction * ranks_[rank].secondsPerTick;
  }
  // While threads share a rank's clock, what they compute is set aside for the shim to account for.
  void compute(RankId rank, Seconds duration) {
    if (seldom(isShared(rank))) {
      ranks_[rank].unpaid += duration;
    } else {
      spend(rank, duration, &RunSummary::computing);
    }
  }
  // The one place where computation becomes time.
  void execute(RankId rank, const Work& work) {
    const auto timeOf = [&](Ticks ticks) { return static_cast<double>(ticks) * ranks_[rank].secondsPerTick; };
    compute(rank, timeOf(work.ticks));
    summary_.instructions += work.instructions;
    if (work.stalled == 0) return;
    ranks_[rank].stalled += timeOf(work.stalled);
    summary_.stalled += timeOf(work.stalled);
  }
  // How much of the rank's computing so far was waiting for memory.
  Seconds stalled(RankId rank) const { return ranks_[rank].stalled; }

  bool isShared(RankId rank) const { return ranks_[rank].isShared; }
  void setShared(RankId rank, bool shared) { ranks_[rank].isShared = shared; }
  Seconds takeUnpaid(RankId rank) { return std::exchange(ranks_[rank].unpaid, 0); }
  // For a wait in which other threads of the rank computed.
  void recountAsComputing(Seconds duration) {
    summary_.waiting -= duration;
    summary_.computing += duration;
  }

  // Returns whether the rank had to.
  bool waitUntilNow(RankId rank) {
    Entry& entry = ranks_[rank];
    if (entry.clock >= events.now()) return false;
    summary_.waiting += events.now() - entry.clock;
    entry.clock = events.now();
    return true;
  }

  void wake(RankId rank) {
    setState(rank, State::Running);
    waitUntilNow(rank);
    woken.push_back(rank);
  }

  bool isNext(Seconds time) const { return !othersCanRun && time < events.nextTime(); }
  // Wakes the rank once the queue has reached its clock. An `idle` one is only polling.
  void letQueueCatchUp(RankId rank, bool idle) {
    idleWakes_ += idle ? 1 : 0;
    events.schedule(clock(rank), {this, static_cast<std::uint64_t>(rank) << 1U | (idle ? 1U : 0U)});
    setState(rank, State::CatchingUp);
  }
  std::size_t idleWakes() const { return idleWakes_; }

 private:
  struct Entry {
    Seconds clock = 0;
    Seconds secondsPerTick = 0;
    Seconds stalled = 0;
    Seconds unpaid = 0;
    State state = State::Running;
    bool isShared = false;
  };

  void fire(std::uint64_t token) override {
    idleWakes_ -= token & 1U;
    const auto rank = static_cast<RankId>(token >> 1U);
    if (state(rank) == State::CatchingUp) wake(rank);
  }

  RunSummary& summary_;
  std::vector<Entry> ranks_;
  std::size_t idleWakes_ = 0;
};

}  // namespace mpisim
