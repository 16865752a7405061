// The scheduler of `check`, `replay` and `step`: messages take no time, wildcards wait for a choice, and no
// send is buffered and no collective left early until a choice demands it.
#pragma once

#include <deque>

#include "simcore/diagnosis/rank_status.hpp"
#include "simcore/explore/search_context.hpp"
#include "simcore/rules/rules.hpp"

namespace mpisim {

class LazyScheduler {
 public:
  LazyScheduler(ExecutionState& state, SearchContext& context);

  Rules<LazyScheduler> rules;

  // Ranks that may be able to go on.
  void enqueue(RankId rank);
  std::optional<RankId> dequeue();

  // Buffers a send, or lets a member leave its collective.
  void completeEarly(RequestRef which);
  // Counts on a request to complete.
  void promise(RankId rank, RequestId id);
  void postProbe(RankId rank, const Probe& probe, int source);
  // Before a request is collected or released.
  void noteEndOf(RequestRef which);
  void note(RankId rank, const Ref<SharedFinding>& finding);
  void note(Finding finding) { note(-1, new SharedFinding(std::move(finding))); }
  std::span<const WildcardMatch> wildcardMatches() const {
    return std::span(wildcardMatches_).first(now_.wildcardMatches);
  }

  // Of all that has been collected since it was last taken, for a rank whose state has a name.
  FingerprintBuilder collected;
  std::vector<AnswerPart> collectedParts;

  // For the rules.
  Seconds timeOf(RankId /*rank*/) { return static_cast<double>(++ticks_) * 1e-6; }
  void sent(MessageId id);
  void posting(RankId rank, RequestId id, RequestRecord& request, const Receive& operation);
  void matched(RequestRef which, MessageId id);
  void beganToReceive(RequestRef claim, MessageId id);
  bool postedBefore(RequestRef receive, MessageId id) const;
  void entered(RequestRef member, Gathering& gathering, const Collective& operation,
               const CollectiveLists& lists);
  void unblocked(RequestRef member, Gathering& gathering, RankId /*last*/) {
    rules.leave(member, gathering, Needs::Everyone);
  }
  bool knowsToBeComplete(RequestRef which) const;
  void collecting(RequestRef which, std::uint32_t position);
  void progressed(RequestRef which, const RequestRecord& /*request*/) { enqueue(which.rank); }
  void readySendFailed(const Message& message);

 private:
  bool mayBeCancelled(RankId rank, const RequestRecord& request) const;

  ExecutionState& now_;
  SearchContext& context_;
  const bool tracksReceives_;  // for ready sends
  std::deque<RankId> movable_;
  std::vector<bool> queued_;
  std::vector<WildcardMatch> wildcardMatches_;  // along the path to the state
  int probedSource_ = kUndecided;
  std::uint64_t ticks_ = 0;
};

}  // namespace mpisim
