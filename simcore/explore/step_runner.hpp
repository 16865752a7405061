// Runs ranks one step at a time, and remembers steps.
//
// A rank is a function of its state and of the answer that it gets, so a step that has been taken
// once from a saved state is looked up ever after.
#pragma once

#include "simcore/explore/step_memory.hpp"
#include "simcore/explore/step_recorder.hpp"

namespace mpisim {

class StepGraph;

constexpr std::uint64_t kInstructionsPerEffort = 4000;

class StepRunner {
 public:
  StepRunner(const Job& job, RankHost& host, Heartbeat& heartbeat);

  // Completes a prompt whose content has been fingerprinted.
  void seal(Prompt& prompt, Seconds time) const;
  // `from` is null for a rank that has not started. Unless `keep` is set, the step may be left unsaved,
  // and then the rank must not be moved elsewhere before save() has been called.
  Ref<Step> advance(RankId rank, Step* from, const Prompt& prompt, bool keep);
  // Lets a rank miss its poll, and as many more as `patience` says, in one saved step.
  Ref<Step> miss(RankId rank, Step& from, Seconds time, const Patience& patience);
  void save(RankId rank, Step& step);
  void load(RankId rank, Step* step);
  // Whether saving it costs little, going by the state that was loaded last.
  bool isSmall(RankId rank) const;

  // Each of these drops the steps that are remembered, if they would be wrong under it.
  void learnInto(StepGraph* graph);
  void letReceivesForget(const std::set<Address>* except);
  void forgetSteps() {
    memory_ = {};
    ++era_;
  }

  // In about microseconds, and the same on every machine.
  std::uint64_t effort() const { return effort_; }
  void charge(std::uint64_t effort) { effort_ += effort; }
  // Counts the steps asked for. A step that misses many polls is one.
  std::uint64_t steps() const { return steps_; }
  void setHeartbeat(Heartbeat& heartbeat) { heartbeat_ = &heartbeat; }

 private:
  struct Loaded {
    Ref<Step> step;        // null before the rank has run
    Ref<Snapshot> latest;  // lends its parts to the next snapshot
  };

  RankHost& host_;
  Heartbeat* heartbeat_;
  StepRecorder recorder_;
  std::vector<Loaded> loaded_;
  StepMemory memory_;
  std::uint32_t era_ = 1;
  StepGraph* graph_ = nullptr;
  std::size_t recalledSites_ = 0;
  bool clockIsRead_ = false;
  std::uint64_t effort_ = 0;
  std::uint64_t steps_ = 0;
};

}  // namespace mpisim
