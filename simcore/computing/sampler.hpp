// Knows how fast each of a thread's loops goes, and when to measure one again.
//
// A thread looks in at intervals of its instruction count, from whichever loop it is in, and the interval
// takes the pace of that loop. Few looks take a sample. Had every interval the pace of the latest sample,
// wherever that was taken, ranks that do equal work would seem out of balance.
#pragma once

#include <tsl/robin_map.h>

#include "simcore/base/ids.hpp"
#include "simcore/computing/pace.hpp"
#include "simcore/computing/sample.hpp"

namespace mpisim {

class Sampler {
 public:
  explicit Sampler(const Core& core) : core_(core), resident_(core) {}

  // Returns how many instructions to trace from here on, mostly none.
  int look(Address site);
  void learn(std::span<const TracedStep> trace);
  // Of the loop of the last look.
  Pace pace() const { return pace_; }
  // The instructions until the next look. They vary, so that no loop can keep in step with them.
  int nextInterval();

  // For the samples from now on.
  void setCore(const Core& core) { core_ = core; }
  ResidentMemory& resident() { return resident_; }

 private:
  struct Loop {
    Pace pace;
    int samples = 0;  // that agree with `pace`
  };

  Core core_;
  ResidentMemory resident_;
  tsl::robin_map<Address, Loop> loops_;
  Address site_ = 0;
  Pace pace_;
  Pace usualPace_;
  std::int64_t looks_ = 0;
  std::int64_t credit_ = 0;  // the instructions that it can afford to trace
  int length_ = 0;           // of the sample under way
  std::int64_t samples_ = 0;
};

}  // namespace mpisim
