// What makes two states equal: all that can change an answer or a report, and none of their history.
#pragma once

#include "simcore/explore/search_context.hpp"

namespace mpisim {

// Of what collecting a complete request tells its rank.
Fingerprint completionFingerprint(const ExecutionState& state, const RequestRecord& request);
// The request, if it still exists, of the buffered send whose message a receive has.
std::optional<RequestRef> bufferedSendOf(const World& world, const RequestRecord& receive);

// Keeps the fingerprint of one state up to date, from the ranks that have changed.
class StateFingerprint {
 public:
  StateFingerprint(ExecutionState& state, SearchContext& context)
      : now_(state), context_(context), byRank_(state.world.size(), true) {}

  // Saves the ranks, which makes the state fit to be marked.
  Fingerprint update();

  struct Mark {
    std::size_t byRank = 0;
    Fingerprint ranks;
    Fingerprint gatherings;
  };
  // Only straight after update().
  Mark mark() { return {byRank_.mark(), ranks_, gatherings_}; }
  void rewind(const Mark& mark) {
    byRank_.rewind(mark.byRank);
    ranks_ = mark.ranks;
    gatherings_ = mark.gatherings;
  }

 private:
  void refresh(RankId rank);
  void addPosition(RankId rank);
  void addRequests(RankId rank);
  void addUnreceived(RankId rank);
  Fingerprint ofGatherings();

  ExecutionState& now_;
  SearchContext& context_;
  Rewindable<Fingerprint> byRank_;
  Fingerprint ranks_;
  Fingerprint gatherings_;
  FingerprintBuilder words_;
  std::vector<RankId> changed_;
  std::vector<MessageId> unreceived_;
};

}  // namespace mpisim
