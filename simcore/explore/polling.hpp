#pragma once

#include "simcore/explore/rank_mover.hpp"

namespace mpisim {

// Works out a polling rank's run of misses, and moves the rank along it.
class Polling {
 public:
  Polling(ExecutionState& state, SearchContext& context, LazyScheduler& scheduler, RankMover& mover)
      : now_(state), context_(context), scheduler_(scheduler), mover_(mover) {}

  const PollRun& runOf(RankId rank);
  bool cannotMiss(RankId rank, const Block& poll) const;
  // Moves the rank to the poll at this position of its run.
  void missPolls(RankId rank, std::size_t count);
  // Has it miss them all.
  void leaveRun(RankId rank, const Origin& origin);
  // Nothing else can move, but a loop that counts or keeps time may yet give up. True if one did.
  bool waitForPollers();

 private:
  Seconds earliestSuccess(RankId rank, const PollRun& run) const;

  ExecutionState& now_;
  SearchContext& context_;
  LazyScheduler& scheduler_;
  RankMover& mover_;
};

}  // namespace mpisim
