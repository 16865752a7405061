// The scheduler of `run`: things happen when the hardware gets them done, and a wildcard takes the first
// message to arrive.
#pragma once

#include "simcore/diagnosis/buffering_audit.hpp"
#include "simcore/diagnosis/finding_log.hpp"
#include "simcore/rules/access_log.hpp"
#include "simcore/rules/rules.hpp"
#include "simcore/rules/surroundings.hpp"
#include "simcore/timing/collective_timer.hpp"
#include "simcore/timing/idle_watch.hpp"
#include "simcore/timing/run_choices.hpp"
#include "simcore/timing/timeline.hpp"
#include "simcore/timing/transport.hpp"

namespace mpisim {

// The parts of a timed run that all of its classes work on.
struct RunState {
  RunState(const Job& job, const Surroundings& surroundings)
      : timeline(job.ranks, outcome.summary),
        hardware(surroundings.makeHardware(timeline.events, outcome.remarks)),
        path(job.ranks),
        world(job.ranks, false, surroundings.combine),
        choices(job.seed, job.schedule),
        idle(surroundings.host, job.ranks, job.spinLimit),
        findings(job),
        assumesBuffering(job.assumesBuffering) {}

  // Ends the job, and the rank with it.
  void refuse(RankId rank, std::string_view message, const Origin& origin) {
    if (!outcome.refusal) {
      outcome.refusal = message;
      outcome.refusalSite = origin.site;
    }
    timeline.deadline = -1;
    timeline.setState(rank, Timeline::State::Dead);
  }

  // For what a message or a poll costs the rank itself.
  void spendInMpi(RankId rank, Seconds duration) {
    timeline.spend(rank, duration, &RunSummary::waiting);
    path.addLatency(rank, duration);
  }

  Outcome outcome;
  Timeline timeline;
  std::unique_ptr<Hardware> hardware;
  CriticalPath path;
  World world;
  Causality causality{world, false};
  AccessLog accesses{world, causality, false};
  RunChoices choices;
  IdleWatch idle;
  FindingLog findings;
  BufferingAudit audit;
  const bool assumesBuffering;
};

class TimedScheduler final : EventTarget {
 public:
  explicit TimedScheduler(RunState& run)
      : rules(*this, run.world, run.causality),
        run_(run),
        transport_(*this, run.timeline.events, *run.hardware, run.world.size()),
        collectives_(run.timeline.events, *run.hardware),
        inFlight_(run.world.size()) {}

  Rules<TimedScheduler> rules;

  bool awaitsReceive(const Send& operation, std::uint64_t bytes) const {
    return operation.mode == SendMode::Synchronous ||
           (bytes + operation.extraBytes > kEagerLimit && operation.mode != SendMode::Immediate &&
            !(operation.mode == SendMode::Standard && run_.assumesBuffering));
  }
  // Such a sender should let the network catch up.
  bool floodsNetwork(RankId rank) const { return inFlight_[rank] > kMostInFlight; }
  // The script's decision about a wait or receive, which ends the job if it does not fit.
  const Decision* decisionAt(RankId rank, std::uint32_t operation, const Origin& origin) {
    const Decision* decision = run_.choices.scripted(rank, operation);
    return decision == nullptr || fits(*decision, origin) ? decision : nullptr;
  }
  RequestId takeServiceMessage(RankId rank);
  void forgetServiceMessage(RankId rank, RequestId id);
  std::span<const WildcardMatch> latestWildcardMatches() const { return wildcardMatches_; }
  Traffic collectiveTraffic() const { return collectives_.traffic(); }
  // Something has reached a rank, so what its polling loop did before proves nothing.
  void disturb(RankId rank);

  // Only between events and calls.
  void tidyPath() {
    if (run_.path.wantsCompacting()) compactPath();
  }

  // For the rules.
  Seconds timeOf(RankId rank) const { return run_.timeline.clock(rank); }
  void sent(MessageId id);
  void posting(RankId rank, RequestId id, RequestRecord& request, const Receive& operation);
  void matched(RequestRef which, MessageId id);
  void beganToReceive(RequestRef claim, MessageId id);
  bool postedBefore(RequestRef receive, MessageId /*id*/) const {
    return run_.world.request(receive.rank, receive.id).postedAt <= run_.timeline.events.now();
  }
  void entered(RequestRef member, Gathering& gathering, const Collective& operation,
               const CollectiveLists& lists);
  void unblocked(RequestRef member, Gathering& gathering, RankId last);
  bool knowsToBeComplete(RequestRef which) const { return run_.world.isComplete(which.rank, which.id); }
  void collecting(RequestRef /*which*/, std::uint32_t /*position*/) {}
  void progressed(RequestRef which, const RequestRecord& request);
  void readySendFailed(const Message& message);

  // For the transport.
  void arrived(MessageId id, const Cause& cause);
  void foreseeArrival(MessageId id, Foresight stage) const;
  void redeem(const Ticket& ticket, const Cause& cause);

 private:
  static constexpr std::uint32_t kMostInFlight = 4096;

  struct Leaving {
    Ticket ticket;
    std::optional<Cause> lastEntry;  // if that held the member back
  };

  // A member's part of a collective's algorithm is over.
  void fire(std::uint64_t token) override;
  void foresee(std::uint64_t token, Foresight stage) const override;
  void foreseeProgress(RankId rank, Foresight stage) const;
  void spendOverhead(RankId rank, Seconds duration) {
    if (rules.tracer && run_.timeline.state(rank) != Timeline::State::Blocked)
      rules.tracer.handledMessage(timeOf(rank), rank, duration);
    run_.spendInMpi(rank, duration);
  }
  void endWaiting(RankId rank);
  void compactPath();
  bool isValid(const Ticket& ticket) const;
  bool fits(const Decision& decision, const Origin& origin);
  void noteWildcardMatch(RankId rank, const RequestRecord& receive, const Message& message);

  RunState& run_;
  Transport<TimedScheduler> transport_;
  CollectiveTimer collectives_;
  std::vector<std::uint32_t> inFlight_;  // by sender
  Later<Leaving> leaving_;
  const Cause* cause_ = nullptr;                      // of the event that is being handled
  std::multimap<RankId, RequestId> serviceMessages_;  // in the order of arrival
  std::vector<WildcardMatch> wildcardMatches_;
};

}  // namespace mpisim
