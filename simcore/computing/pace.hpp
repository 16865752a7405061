#pragma once

#include <algorithm>
#include <limits>

#include "simcore/computing/work.hpp"

namespace mpisim {

// How long some code takes for kInstructions of its instructions.
struct Pace {
  static constexpr int kInstructions = 16;

  static Pace of(const Work& work) {
    const auto scaled = [&](Ticks sum) {
      return static_cast<std::int32_t>(
          std::min<Ticks>(sum * kInstructions / static_cast<Ticks>(work.instructions),
                          std::numeric_limits<std::int32_t>::max()));
    };
    return {scaled(work.ticks), scaled(work.stalled)};
  }
  Work over(std::uint64_t instructions) const {
    const auto scaled = [&](std::uint32_t time) {
      return static_cast<Ticks>(instructions * time / kInstructions);
    };
    return {instructions, scaled(ticks), scaled(stalled)};
  }
  // One part in `parts` of the way to another.
  Pace towards(Pace other, int parts) const {
    return {ticks + (other.ticks - ticks) / parts, stalled + (other.stalled - stalled) / parts};
  }

  std::int32_t ticks = kInstructions * kTicksPerInstruction;
  std::int32_t stalled = 0;
};

}  // namespace mpisim
