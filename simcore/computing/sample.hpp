#pragma once

#include "simcore/base/block_code.hpp"
#include "simcore/computing/branch_predictor.hpp"
#include "simcore/computing/resident_memory.hpp"

namespace mpisim {

struct Replayed {
  Work work;
  std::span<const Line> linesUsed;  // until the next replay
  bool scattered = false;
};

// Replays a trace on a core, and returns the work of its last part. The rest warms up the caches and the
// branch predictor. The latest step comes first.
Replayed replaySample(std::span<const TracedStep> trace, const Core& core, const ResidentMemory& resident,
                      BranchPredictor* trained);

}  // namespace mpisim
