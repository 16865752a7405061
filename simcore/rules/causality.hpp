// Happens-before: what each rank can be sure of, from the order that MPI guarantees. A receive shows its
// send, a synchronous send its receive, and a collective the members whose data it needs. Nothing else shows
// anything, however this execution went. It costs nothing until there is a fact or a time to pass on.
#pragma once

#include "simcore/base/seldom.hpp"
#include "simcore/rules/world.hpp"

namespace mpisim {

class Causality {
 public:
  Causality(const World& world, bool rewinds) : world_(world), ranks_(0, rewinds), messages_(0, rewinds) {}

  bool active() const { return seldom(ranks_.size() > 0); }
  const Past& pastOf(RankId rank) const { return active() ? ranks_[rank].past : nothing_; }
  // Of an unmatched receive, when it was posted. Of a complete request, what its completion will show.
  const Past& pastOf(RequestRef which) const;
  const Past& pastOfMessage(MessageId id) const { return id < messages_.size() ? messages_[id] : nothing_; }

  Fact addFact(RankId rank) { return edit(rank).past.addFact(rank); }
  void pass(RankId rank, Seconds duration) { edit(rank).past.time += duration; }
  void learn(RankId rank, const Past& past) { edit(rank).past.learn(past); }

  // For the rules, while active.
  void sent(MessageId id);
  void posted(RequestRef receive) { edit(receive) = pastOf(receive.rank); }
  void matched(RequestRef receive, MessageId id);
  void beganToReceive(Past receiver, MessageId id);
  void entered(RankId rank, Gathering& gathering, int member) const;
  void collected(RequestRef which);
  void released(RequestRef which) { edit(which) = {}; }

  struct Mark {
    std::size_t ranks = 0;
    std::size_t messages = 0;
  };
  Mark mark();
  void rewind(const Mark& mark) {
    ranks_.rewind(mark.ranks);
    messages_.rewind(mark.messages);
  }

 private:
  struct Pasts {
    Past past;
    std::vector<Past> bySlot;
  };

  Pasts& edit(RankId rank);
  Past& edit(RequestRef which);

  const World& world_;
  Rewindable<Pasts> ranks_;
  Rewindable<Past> messages_;
  Past nothing_;
};

}  // namespace mpisim
