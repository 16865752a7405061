#pragma once

#include "simcore/protocol/operations.hpp"
#include "simcore/timing/timeline.hpp"

namespace mpisim {

struct SharedClock {
  Seconds lastLap = 0;
  // Of a wait with a time limit.
  Seconds began = 0;
  Seconds alarm = kNever;
  bool computing = false;
};

// What a timed run keeps for the ranks that have threads.
class SharedClocks final : EventTarget {
 public:
  SharedClocks(Timeline& timeline, int ranks) : timeline_(timeline), ranks_(ranks) {}

  SharedClock& operator[](RankId rank) {
    clocks_.resize(ranks_);
    return clocks_[rank];
  }

  void setAlarm(RankId rank, const TimeLimit& limit) {
    SharedClock& clock = (*this)[rank];
    clock.began = timeline_.clock(rank);
    clock.alarm = clock.began + limit.duration;
    clock.computing = limit.computing;
    timeline_.events.schedule(clock.alarm, {this, static_cast<std::uint64_t>(rank)});
  }
  bool hasRung(RankId rank) const { return timeline_.clock(rank) >= clocks_[rank].alarm; }
  // Returns whether some thread computed during the wait.
  bool stopAlarm(RankId rank) {
    SharedClock& clock = clocks_[rank];
    clock.alarm = kNever;
    if (clock.computing) timeline_.recountAsComputing(timeline_.clock(rank) - clock.began);
    return clock.computing;
  }

 private:
  void fire(std::uint64_t token) override {
    const auto rank = static_cast<RankId>(token);
    if (timeline_.state(rank) == Timeline::State::Blocked && timeline_.events.now() >= clocks_[rank].alarm)
      timeline_.wake(rank);
  }

  Timeline& timeline_;
  int ranks_;
  std::vector<SharedClock> clocks_;
};

}  // namespace mpisim
