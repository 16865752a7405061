// What makes two states equal: all that can change an answer or a report, and none of their history.
#pragma once

#include "simcore/explore/search_context.hpp"

namespace mpisim {

// Of a request that has a message; else kAnySource.
RankId senderOf(const World& world, const RequestRecord& request);
// Of what collecting a complete request tells its rank, but for that sender.
Fingerprint completionFingerprint(const ExecutionState& state, const RequestRecord& request);
// Likewise without its sender.
Fingerprint unreceivedFingerprint(const ExecutionState& state, MessageId id);
Fingerprint agreementFingerprint(const Gathering& gathering);
// The request, if it still exists, of the buffered send whose message a receive has.
std::optional<RequestRef> bufferedSendOf(const World& world, const RequestRecord& receive);

// Keeps the fingerprint of one state up to date, from the ranks that have changed.
class StateFingerprint {
 public:
  StateFingerprint(ExecutionState& state, SearchContext& context)
      : now_(state), context_(context), byRank_(state.world.size(), true) {}

  // Saves the ranks, which makes the state fit to be marked.
  Fingerprint update();

  // These are as of the last update. The outline leaves out the ranks' memory.
  const Fingerprint& outline() const { return sums_.outline; }
  const Fingerprint& ofCommonState() const { return sums_.common; }
  // Of a rank's wait and requests, without its number.
  const Fingerprint& ofOwnAffairs(RankId rank) const { return byRank_[rank].own; }
  // Of what decides no more than which option is the natural one.
  Fingerprint ofArrivalOrder();

  struct Sums {
    Fingerprint ranks;
    Fingerprint memories;
    Fingerprint gatherings;
    Fingerprint common;
    Fingerprint outline;
  };
  struct Mark {
    std::size_t byRank = 0;
    Sums sums;
  };
  // Only straight after update().
  Mark mark() { return {byRank_.mark(), sums_}; }
  void rewind(const Mark& mark) {
    byRank_.rewind(mark.byRank);
    sums_ = mark.sums;
  }

 private:
  struct RankPrints {
    Fingerprint own;
    Fingerprint whole;
    Fingerprint memory;
  };

  void refresh(RankId rank);
  void addPosition(RankId rank);
  void addRequests(RankId rank);
  void addUnreceived(RankId rank);
  Fingerprint ofGatherings();

  ExecutionState& now_;
  SearchContext& context_;
  Rewindable<RankPrints> byRank_;
  Sums sums_;
  FingerprintBuilder words_;
  std::vector<RankId> changed_;
  std::vector<MessageId> unreceived_;
};

}  // namespace mpisim
