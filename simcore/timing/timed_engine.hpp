// Answers the ranks of a timed run: charges their time, passes their operations to the rules, and says when
// each may go on.
#pragma once

#include "simcore/rules/group_table.hpp"
#include "simcore/timing/latest_copy.hpp"
#include "simcore/timing/shared_clocks.hpp"
#include "simcore/timing/timed_output.hpp"
#include "simcore/timing/timed_scheduler.hpp"

namespace mpisim {

class TimedEngine final : public EngineWithGroups {
 public:
  TimedEngine(const Job& job, const Surroundings& surroundings, RunState& run);

  TimedScheduler scheduler;
  TimedOutput output;

  // For a rank that has been woken, or has just suspended itself while still running: true if its reply is
  // there now.
  bool prepareReply(RankId rank);
  // Charges what the running rank has computed, as it begins something that others can notice.
  void beginOperation(const Origin& origin);
  void noteResume() { instructionsAtResume_ = run_.outcome.summary.instructions; }
  // Their memory may be ahead of them.
  int ranksPausedInWork() const { return pausedInWork_; }

 private:
  // Why a rank is suspended, if not for its wait.
  enum class Pause : std::uint8_t { None, Plain, InWork, Cancel, Flush, Sample, PrintSample };

  struct Asker {
    Pause pause = Pause::None;
    bool probes = false;
    bool hasAlarm = false;
    RequestId only = kNone;       // the one request of most waits, or of a cancel
    std::uint32_t operation = 0;  // of a wait for any or some
    std::vector<RequestId> listed;
  };

  void send(const Send& operation, Bytes data, bool lend) override;
  void receive(const Receive& operation) override;
  void completed(RequestId request, const Origin& origin) override;
  void release(RequestId request) override;
  void compute(double instructions, Seconds duration) override;
  void access(std::span<const ResourceAccess> accesses) override;
  void order(const Ordering& ordering) override;
  // The plain one. For clocks, its version is the seconds by which the date is later than usual.
  Machine machineFor(Variation variation) override {
    return {.version = variation == Variation::SkewedClocks ? run_.choices.lateStart() : 0};
  }
  Seconds now() override;
  int nodeOf(RankId rank) override { return run_.hardware->nodeOf(rank); }
  std::string_view nodeName(int node) override;
  Replied wait(const Await& awaited) override;
  Replied sendAndWait(const Send& operation, Bytes data, bool lend) override;
  Replied receiveAndWait(const Receive& operation) override;
  Replied probe(const Probe& probe) override;
  Replied accessFiles(Bytes /*request*/) override { return Replied::Now; }
  Replied collective(const Collective& operation, Bytes head, Bytes body,
                     const CollectiveLists& lists) override;
  Replied cancel(RequestId request) override;
  Replied sleep(Seconds duration) override;
  Replied pauseInWork() override;
  Replied write(Stream stream, std::string_view text) override;
  Replied report(const Finding& finding) override;
  Replied fail(const Finding& finding, int status) override;
  Replied refuse(std::string_view message, const Origin& origin) override;
  Replied keepWaiting() override;
  double coresOfRank() override { return run_.hardware->coresOfRank(mpisim_current_rank); }
  Lap lap(const LapReport& report) override;
  Replied waitAtMost(const Await& awaited, const TimeLimit& limit) override;

  // timed_engine.cpp
  std::uint64_t charge();
  void beginCall(RankId rank, const Origin& origin);
  void post(const Send& operation, Bytes data, bool lend, bool withRequest);
  std::size_t busyEvents() const;
  bool caughtUp(RankId rank);
  Replied pause(RankId rank, Pause why);
  bool endPause(RankId rank);

  // timed_waits.cpp
  std::span<const RequestId> keep(RankId rank, std::span<const RequestId> requests);
  Replied block(RankId rank);
  Replied sendAndWaitInFull(const Send& operation, Bytes data, bool lend);
  bool endWait(RankId rank);
  void answer(RankId rank);
  bool pickRequests(RankId rank);
  void reportRequests(RankId rank, int pick, std::uint32_t operation);
  bool endPoll(RankId rank);
  void missPoll(RankId rank, PollingLoop& loop, const Probe* probe);
  void countTurnOfLoop(PollingLoop& loop, Seconds began, std::uint64_t instructions);
  void stopWaitingInPolls(PollingLoop& loop, Seconds time);
  void interruptPolls();
  bool testSucceeds(RankId rank, const PollingLoop& loop);
  bool probeSucceeds(RankId rank, const PollingLoop& loop);
  bool interruptForService(RankId rank);

  // timed_threads.cpp
  void traceThread(RankId rank, const LapReport& report);
  void noteLackOfCores(Seconds duration);
  bool endTimedWait(RankId rank, bool isOver);

  const Job& job_;
  const Surroundings& surroundings_;
  RunState& run_;
  Rules<TimedScheduler>& rules_;
  std::vector<Asker> askers_;
  int pausedInWork_ = 0;
  std::vector<Probe> polledProbes_;  // by rank; empty until one polls for a message
  SharedClocks sharedClocks_{run_.timeline, worldSize};
  std::map<std::pair<RankId, std::uint32_t>, ThreadActivity> threadActivities_;  // only for a trace
  Seconds timeLackingCores_ = 0;
  LatestCopy latestCopy_;
  Answer answer_;
  std::map<RankId, Answer> keptAnswers_;  // of paused ranks
  std::uint64_t instructionsAtResume_ = 0;
};

}  // namespace mpisim
