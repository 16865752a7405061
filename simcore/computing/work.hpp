#pragma once

#include <cstdint>

namespace mpisim {

// The processor model's unit of time. Whole numbers of it are the same on every host, whatever the program
// has done to the rounding of floating-point numbers.
using Ticks = std::int64_t;

// A node's speed is that of typical code, which completes three instructions a cycle.
constexpr Ticks kTicksPerInstruction = 64;
constexpr int kInstructionsPerCycle = 3;
constexpr Ticks kTicksPerCycle = kInstructionsPerCycle * kTicksPerInstruction;

// Some computation, and how long a core takes over it.
struct Work {
  static Work typical(std::uint64_t instructions) {
    return {instructions, static_cast<Ticks>(instructions) * kTicksPerInstruction};
  }

  Work& operator+=(const Work& more) {
    instructions += more.instructions;
    ticks += more.ticks;
    stalled += more.stalled;
    return *this;
  }

  std::uint64_t instructions = 0;
  Ticks ticks = 0;
  Ticks stalled = 0;  // the part of `ticks` that a perfect cache would save
};

}  // namespace mpisim
