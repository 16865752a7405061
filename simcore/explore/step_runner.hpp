// Runs ranks one step at a time, and remembers steps.
//
// A rank is a function of its state and of the answer that it gets, so a step that has been taken
// once from a saved state is looked up ever after.
#pragma once

#include <memory>

#include "simcore/explore/step_memory.hpp"
#include "simcore/explore/step_recorder.hpp"

namespace mpisim {

class StepRunner {
 public:
  StepRunner(const Job& job, RankHost& host, Heartbeat& heartbeat)
      : host_(host), heartbeat_(&heartbeat), recorder_(job, host), loaded_(job.ranks) {
    for (RankId rank = 0; rank < job.ranks; ++rank) host.reset(rank);
  }

  // `from` is null for a rank that has not started. Unless `keep` is set, the step may be left unsaved,
  // and then the rank must not be moved elsewhere before save() has been called.
  Ref<Step> advance(RankId rank, Step* from, RankTime time, const Prompt& prompt, bool keep);
  // Lets a rank miss its poll, and as many more as `patience` says, in one saved step.
  Ref<Step> miss(RankId rank, Step& from, RankTime time, const Patience& patience);
  void save(RankId rank, Step& step);
  void load(RankId rank, Step* step);

  void forgetSteps() { memory_.reset(); }
  // Grows with the real time spent in ranks.
  std::uint64_t effort() const { return effort_; }
  void setHeartbeat(Heartbeat& heartbeat) { heartbeat_ = &heartbeat; }

 private:
  Ref<Step> execute(RankId rank, Step* from, RankTime time, const Prompt& prompt);

  struct Loaded {
    Ref<Step> step;        // null before the rank has run
    Ref<Snapshot> latest;  // lends its parts to the next snapshot
  };

  RankHost& host_;
  Heartbeat* heartbeat_;
  StepRecorder recorder_;
  std::vector<Loaded> loaded_;
  std::unique_ptr<StepMemory> memory_;
  std::uint64_t effort_ = 0;
};

}  // namespace mpisim
