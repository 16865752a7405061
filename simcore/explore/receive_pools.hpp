// A rank may post several wildcard receives, one for each message that it expects. If their senders waited
// for those choices, every rank would be caught in the middle of its own, and states would multiply.
//
// A send that is received in every execution can be buffered at no loss. So that is assumed while there is a
// receive for each message. If one is ever left without, its pool's site is crowded, and the search starts
// again without the assumption.
//
// A pool that has a message for each receive is full, and is promised no others. That is right as long as all
// further messages that fit are sent by ranks that know it to be over. Otherwise its site is overtaken.
#pragma once

#include "simcore/explore/choice_point.hpp"
#include "simcore/explore/lazy_scheduler.hpp"

namespace mpisim {

class ReceivePools {
 public:
  ReceivePools(ExecutionState& state, SearchContext& context, LazyScheduler& scheduler)
      : now_(state), context_(context), scheduler_(scheduler) {}

  // Before a choice for this receive. Returns whether it buffered any send.
  bool bufferSendsAround(RankId rank, RequestId id);
  void noteIfFull(RankId rank, RequestId id);
  bool isFull(const ChoicePoint& point) const {
    return point.kind == ChoicePoint::Kind::Receive && point.id != kNone && point.id != kProbe &&
           now_.notesOn(point.rank, point.id).inFullPool;
  }
  // After that choice.
  void verify(RankId rank);

 private:
  // Empty if the receive is in none.
  std::vector<RequestId> poolOf(RankId rank, RequestId id) const;
  std::vector<MessageId> messagesFor(RankId rank, RequestId id) const;
  bool bufferSendsTo(RankId rank, RequestId id);
  bool bufferSendsOf(RankId rank);

  ExecutionState& now_;
  SearchContext& context_;
  LazyScheduler& scheduler_;
};

}  // namespace mpisim
