// Knows how fast each of a thread's loops goes, and when to measure one again.
//
// A thread looks in at intervals of its instruction count, from whichever loop it is in, and the interval
// takes the pace of that loop. Few looks take a sample. Had every interval the pace of the latest sample,
// wherever that was taken, ranks that do equal work would seem out of balance.
#pragma once

#include <memory>
#include <vector>

#include "simcore/base/ids.hpp"
#include "simcore/computing/library_work.hpp"
#include "simcore/computing/pace.hpp"
#include "simcore/computing/sample.hpp"

namespace mpisim {

class Sampler {
 public:
  // Returns how many instructions to trace from here on, mostly none.
  int look(Address site);
  void learn(std::span<const TracedStep> trace, const Core& core);
  // Of the loop of the last look.
  Pace pace() const { return pace_; }
  // The instructions until the next look. They vary, so that no loop can keep in step with them.
  int nextInterval();

  ResidentMemory& resident() { return resident_; }
  AlgebraCall& algebraCall();

 private:
  struct Loop {
    Address site = 0;
    Pace pace;
    std::int32_t slowestOfLate = pace.ticks;
    int samples = 0;        // that agree with `pace`
    int steadySamples = 0;  // the latest that agree with it closely
  };

  // Where the loop of the last look is, or belongs.
  std::vector<Loop>::iterator findLoop();

  ResidentMemory resident_;
  std::vector<Loop> loops_;  // by site
  std::unique_ptr<AlgebraCall> algebraCall_;
  std::unique_ptr<BranchPredictor> predictor_;  // it learns patterns that are longer than a sample
  Address site_ = 0;
  Pace pace_;
  Pace usualPace_;
  std::int64_t looks_ = 0;
  std::int64_t credit_ = 0;  // the instructions that it can afford to trace
  int length_ = 0;           // of the sample under way
  int samples_ = 0;          // up to as many as make a difference
};

}  // namespace mpisim
