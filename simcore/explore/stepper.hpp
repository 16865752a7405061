// Runs ranks one step at a time, and remembers steps.
//
// A rank is a function of its state and of the answer that it gets, so a step that has been taken
// once from a saved state is looked up ever after.
#pragma once

#include <memory>

#include "simcore/diagnosis/sleep_watch.hpp"
#include "simcore/explore/step_memory.hpp"
#include "simcore/job/heartbeat.hpp"
#include "simcore/job/job.hpp"
#include "simcore/rules/driver.hpp"
#include "simcore/rules/world.hpp"

namespace mpisim {

// What a rank is told when it goes on.
struct Prompt {
  Fingerprint fingerprint;  // of all the rest
  std::span<const Completion> completions;
  Bytes reply;
  bool isServiceMessage = false;

  // Further polls with these keys find nothing, up to either limit.
  std::span<const std::uint64_t> missedKeys;  // ascending
  std::uint64_t mostMisses = 0;
  std::uint64_t mostCost = 0;  // see PollBudget
};

class Stepper final : Driver {
 public:
  Stepper(const Job& job, RankHost& host, Heartbeat& heartbeat);

  // `from` is null for a rank that has not started. Unless `keep` is set, the step may be left unsaved,
  // and then the rank must not be moved elsewhere before save() has been called.
  Ref<Step> advance(RankId rank, Step* from, Seconds clock, const Prompt& prompt, bool keep);
  void save(RankId rank, Step& step);
  void load(RankId rank, Step* step);
  // Calls mpisim_fault on the rank's stack. The rank cannot go on afterwards.
  void showFault(RankId rank, Step* step);

  void forgetSteps() { memory_.reset(); }
  // Grows with the real time spent in ranks.
  std::uint64_t effort() const { return effort_; }
  void setHeartbeat(Heartbeat& heartbeat) { heartbeat_ = &heartbeat; }

 private:
  Ref<Step> execute(RankId rank, Step* from, Seconds clock, const Prompt& prompt);
  void finish(RankId rank, Stop stop);

  void act(Action action);
  Block& blockOn(Block::Kind kind, const Origin& origin);
  bool absorbs(std::uint64_t pollKey);
  bool recordWait(WaitFor mode, std::span<const RequestId> requests, bool poll, const Origin& origin);
  bool recordProbe(const Receive& pattern, bool poll, bool take);
  void recordOther(Block::Kind kind, RequestId request, Bytes data, const Origin& origin);
  void suspend();
  bool attend();

  void send(const Send& operation, Bytes data, bool lend) override;
  void receive(const Receive& operation) override;
  void collective(const Collective& operation, Bytes head, Bytes body, const CollectiveLists& lists) override;
  void completed(RequestId request, const Origin& origin) override;
  void cancel(RequestId request) override;
  void release(RequestId request) override;
  std::span<const Completion> wait(WaitFor mode, std::span<const RequestId> requests, bool poll,
                                   const Origin& origin) override;
  const Completion* probe(const Receive& pattern, bool poll, bool take) override;
  Seconds now() override;
  void sleep(Seconds duration) override;
  void compute(double instructions, Seconds duration) override;
  int nodeOf(RankId /*rank*/) override { return 0; }
  std::string_view nodeName(int /*node*/) override { return "node-0"; }
  void write(int stream, std::string_view text) override;
  Bytes accessFiles(Bytes request) override;
  void report(const Finding& finding) override;
  void fail(const Finding& finding, int status) override;
  void refuse(std::string_view message, const Origin& origin) override;

  struct Loaded {
    Ref<Step> step;        // null before the rank has run
    Ref<Snapshot> latest;  // lends its parts to the next snapshot
  };

  const Job& job_;
  RankHost& host_;
  Heartbeat* heartbeat_;
  std::vector<Loaded> loaded_;
  bool scrubs_;
  std::unique_ptr<StepMemory> memory_;
  std::uint64_t effort_ = 0;

  // Of the step being taken.
  Prompt prompt_;
  Ref<Step> step_;
  Seconds clockBefore_ = 0;
  std::uint64_t work_ = 0;
  SleepWatch sleeps_;
  std::vector<std::uint64_t> lastMissed_;  // by position in missedKeys
  bool showingFault_ = false;
};

}  // namespace mpisim
