// For every rank, the chain of computation and messages that has brought its clock to where it is.
//
// A rank that has to wait drops its own chain and continues the one that it waited for. The chains form a
// tree of steps. Now and then the steps that nobody refers to are dropped, and those of an unbranched stretch
// are summed by call, so that memory does not grow with the length of a run.
#pragma once

#include <algorithm>
#include <functional>
#include <vector>

#include "simcore/base/prefetch.hpp"
#include "simcore/job/path_share.hpp"

namespace mpisim {

// Names a chain by its last step, and changes in compact(). 0 is the empty chain.
using PathMark = std::uint32_t;
using MarkVisitor = std::function<void(PathMark&)>;

// Why something happens when it does: a chain, and then messages.
struct Cause {
  Seconds since = 0;  // when the chain ends
  PathMark chain = 0;
  float latency = 0;  // the part of the messages' time that does not depend on their size
};

class CriticalPath {
 public:
  explicit CriticalPath(int ranks);

  // All that the clock has gained and that has not been explained was computation before this call.
  void beginCall(RankId rank, const Origin& origin, Seconds clock) {
    Trail& trail = trails_[rank];
    if (origin.word != trail.open.origin.word) {
      close(trail);
      trail.open.origin = origin;
    }
    trail.open.computing += clock - trail.explainedUntil;
    trail.explainedUntil = clock;
  }
  void addLatency(RankId rank, Seconds duration) {
    trails_[rank].open.latency += duration;
    trails_[rank].explainedUntil += duration;
  }
  void addSleep(RankId rank, Seconds duration);

  // The rank has waited until `arrival`, and taken until `clock` to notice.
  void follow(RankId rank, const Cause& cause, Seconds arrival, Seconds clock) {
    Trail& trail = trails_[rank];
    trail.open.earlier = cause.chain;
    trail.open.computing = 0;
    trail.open.bandwidth = std::max(arrival - cause.since - cause.latency, 0.0);
    trail.open.latency = clock - cause.since - trail.open.bandwidth;
    trail.explainedUntil = clock;
  }

  // The rank's chain as far as its latest call.
  Cause causeOf(RankId rank) {
    Trail& trail = trails_[rank];
    close(trail);
    return {trail.explainedUntil, trail.open.earlier};
  }
  // The same as far as an earlier time, from which the rank has run ahead.
  Cause causeOf(RankId rank, Seconds time);

  void prefetch(RankId rank) const { prefetchObject(trails_[rank]); }
  bool wantsCompacting() const { return used_ >= compactAt_; }
  // `visitMarks` shows its argument every mark that is kept elsewhere.
  void compact(const std::function<void(const MarkVisitor&)>& visitMarks);

  // The rank's chain, summed by call.
  std::vector<PathShare> sharesOf(RankId rank);

 private:
  struct Step {
    Origin origin;
    PathMark earlier = 0;
    RankId rank = 0;  // that did nearly all the computing, or kSeveralRanks
    Seconds computing = 0;
    Seconds latency = 0;
    Seconds bandwidth = 0;

    Seconds duration() const { return computing + latency + bandwidth; }
    void add(const Step& other);
  };
  struct Trail {
    Step open;
    Seconds explainedUntil = 0;
  };

  void close(Trail& trail) {
    Step& open = trail.open;
    if (open.duration() == 0) return;
    // Field by field: they have just been stored, and loading them in wider pieces would stall.
    Step& step = append();
    step.origin = open.origin;
    step.computing = open.computing;
    step.earlier = std::exchange(open.earlier, used_ - 1);
    step.latency = open.latency;
    step.rank = open.rank;
    step.bandwidth = open.bandwidth;
    open.computing = open.latency = open.bandwidth = 0;
  }
  Step& append() {
    if (used_ == room_) grow();
    return steps_[used_++];
  }
  void grow();

  std::vector<Trail> trails_;
  std::vector<Step> steps_;  // each after the one before it in its chain
  PathMark used_ = 1;
  PathMark room_ = 0;  // the size of `steps_`
  std::size_t compactAt_;
};

}  // namespace mpisim
