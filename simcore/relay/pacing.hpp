// How the engine and the ranks wait for their turns. The quickest way depends on the program and on what else
// the computer is doing, so the ways are tried against each other as the job runs. Only the speed depends on
// it.
#pragma once

#include <array>
#include <chrono>
#include <cstdint>

#include "simcore/base/ids.hpp"
#include "simcore/relay/cores.hpp"

namespace mpisim::relay {

// What a process does before it goes to sleep.
struct Vigil {
  std::uint32_t looks = 0;   // for its turn, each of which takes less than a nanosecond
  std::uint32_t yields = 0;  // of its core, after those

  bool operator==(const Vigil&) const = default;
};

// For one turn of a rank.
struct Pace {
  int core = kAnyCore;  // of the rank
  Vigil ofRank;
  Vigil ofEngine;

  bool operator==(const Pace&) const = default;
};

class Pacer {
 public:
  // For the engine, before each turn of a rank. May move the engine to another core.
  Pace paceFor(RankId rank);

 private:
  using Clock = std::chrono::steady_clock;
  enum class Way : std::uint8_t {
    Anywhere,  // the kernel places them, and they sleep
    Sleeping,  // all keep to one core, as waking a process on another takes three times as long
    Yielding,  // likewise, but the engine stays awake, and so does a rank that has several turns in a row
    Apart,     // the engine has a core to itself, and the ranks stay awake on another
  };
  struct Rival {
    Way way;
    Clock::time_point nextTrial{};
    Clock::duration interval{};
  };

  void endStretch(Clock::time_point now);
  void judgeTrial(Clock::duration perTurn, Clock::time_point now);
  void begin(Way way, Clock::duration length);

  Way way_ = Way::Anywhere;
  Way best_ = Way::Sleeping;
  Clock::duration perTurnOfBest_{};
  std::array<Rival, 3> rivals_{{{Way::Sleeping}, {Way::Yielding}, {Way::Apart}}};
  Rival* onTrial_ = nullptr;
  int core_ = kAnyCore;
  Clock::time_point coreChosenAt_;
  Clock::time_point began_;
  Clock::time_point endsAt_;
  std::int64_t turns_ = 0;  // since then
  RankId lastRank_ = -1;
};

}  // namespace mpisim::relay
