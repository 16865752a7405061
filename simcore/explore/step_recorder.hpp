#pragma once

#include <set>

#include "simcore/diagnosis/print_watch.hpp"
#include "simcore/diagnosis/sleep_watch.hpp"
#include "simcore/explore/step.hpp"
#include "simcore/job/heartbeat.hpp"
#include "simcore/job/job.hpp"
#include "simcore/rules/group_table.hpp"

namespace mpisim {

// The engine as ranks see it under `check`: it only writes down what they do, up to their next question.
class StepRecorder final : EngineWithGroups {
 public:
  StepRecorder(const Job& job, RankHost& rankHost);

  // The host must hold the rank as it is after `from`, which is null if it has not started.
  Ref<Step> record(RankId rank, const Step* from, const Prompt& prompt, Heartbeat& heartbeat);

  // Null unless receives may forget what their buffers hold, and then the sites of those that may not.
  const std::set<Address>* recalledSites = nullptr;

 private:
  void send(const Send& operation, Bytes data, bool lend) override;
  void receive(const Receive& operation) override;
  void completed(RequestId request, const Origin& origin) override;
  void release(RequestId request) override;
  void compute(double instructions, Seconds duration) override;
  void access(std::span<const ResourceAccess> accesses) override;
  void order(const Ordering& ordering) override;
  Machine machineFor(Variation variation) override;
  bool mayForget(Address site) override { return recalledSites != nullptr && !recalledSites->contains(site); }
  void recall(Address site) override;
  Seconds now() override;
  int nodeOf(RankId rank) override;
  int nodeUnasked(RankId rank) override;
  std::string_view nodeName(int node) override;
  Replied wait(const Await& awaited) override;
  Replied sendAndWait(const Send& operation, Bytes data, bool lend) override;
  Replied probe(const Probe& probe) override;
  Replied accessFiles(Bytes request) override;
  Replied chooseThread(std::span<const ThreadOption> options) override;
  void reachThreadBound() override { step_->reachedThreadBound = true; }
  Replied collective(const Collective& operation, Bytes head, Bytes body,
                     const CollectiveLists& lists) override;
  Replied cancel(RequestId request) override;
  Replied sleep(Seconds duration) override;
  Replied write(Stream stream, std::string_view text) override;
  Replied report(const Finding& finding) override;
  Replied keepWaiting() override { return Replied::OnceResumed; }
  Replied fail(const Finding& finding, int status) override;
  Replied refuse(std::string_view message, const Origin& origin) override;

  Stop resumeWatchingPrints(RankId rank);
  void keepPrinted(Stream stream, std::string_view text);
  void act(Action action);
  void recordOvertaken();
  Seconds time() const { return timeBefore_ + step_->lingers + step_->ownTime; }
  void linger(Seconds duration);
  void recordLingering();
  Block& blockOn(Block::Kind kind, const Origin& origin);
  bool absorbs(std::uint64_t pollKey);

  const Job& job_;
  bool scrubs_;
  FingerprintBuilder pollKey_;
  std::set<std::string> callsOfThreads_;  // steps and options point into them
  std::string nodeName_;                  // the latest that was asked for

  // Of the step being taken.
  Patience patience_;
  Ref<Step> step_;
  Seconds timeBefore_ = 0;
  Seconds timeAtStart_ = 0;
  Seconds lingered_ = 0;  // since the last action
  std::uint64_t work_ = 0;
  std::uint64_t bytesSent_ = 0;
  SleepWatch sleeps_;
  PrintWatch prints_;
  std::uint64_t clockReads_ = 0;
  bool pausedInPrint_ = false;
  std::size_t printed_ = 0;                // bytes of the step's that hold output
  std::vector<action::Sends> overtaken_;   // held back, to leave last first
  std::vector<std::uint64_t> lastMissed_;  // by position in the patience's keys
};

}  // namespace mpisim
