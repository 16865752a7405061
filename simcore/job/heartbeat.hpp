// Memory that the worker shares with the command. It feeds the progress line, and tells what was
// going on if the worker dies without an answer.
#pragma once

#include <array>

#include "simcore/choice/choice.hpp"
#include "simcore/choice/machine.hpp"

namespace mpisim {

struct Heartbeat {
  // Written by the command: finish soon, and report what was covered.
  volatile bool interrupted = false;

  volatile RankId runningRank = -1;
  volatile Address lastSite = 0;  // of the latest MPI operation
  volatile std::uint64_t schedules = 0;
  volatile std::uint64_t messages = 0;
  volatile Seconds simulatedSeconds = 0;

  std::uint64_t computed = 0;  // by ranks under `check`, in instructions; a byte sent counts as one
  Machine machine;
  // Where the schedule being explored differs from the natural one.
  struct Deviation {
    ChoiceKey key;
    int pick = 0;
    int naturalPick = 0;
  };
  std::uint32_t deviationCount = 0;
  std::array<Deviation, 4096> deviations;
};

}  // namespace mpisim
