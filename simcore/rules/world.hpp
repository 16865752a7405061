// All that is pending between the ranks, and MPI's rule for who matches whom.
//
// A receive can take a message only if that is the oldest from its sender that fits the receive, and
// the receive is the oldest that fits the message. The world makes every such match at once, except
// where a receive is deferred or a message held.
#pragma once

#include <map>
#include <optional>

#include "simcore/base/prefetch.hpp"
#include "simcore/rules/records.hpp"
#include "simcore/rules/rewindable.hpp"

namespace mpisim {

class World {
 public:
  using GatheringKey = std::pair<ContextId, std::uint64_t>;
  using Gatherings = std::map<GatheringKey, Ref<Gathering>>;

  World(int ranks, bool rewinds, Combine combine)
      : endpoints_(ranks, rewinds),
        messages_(0, rewinds),
        gatherings_(1, rewinds),
        combine_(combine),
        rewinds_(rewinds) {}

  int size() const { return static_cast<int>(endpoints_.size()); }
  std::uint32_t nextOperation(RankId rank) { return ++endpoints_.edit(rank).operations; }
  std::uint32_t operations(RankId rank) const { return endpoints_[rank].operations; }

  const RequestRecord& request(RankId rank, RequestId id) const { return endpoints_[rank].slots[slotOf(id)]; }
  const Message& message(MessageId id) const { return messages_[id]; }
  const Waiting& waiting(RankId rank) const { return endpoints_[rank].waiting; }
  const MatchQueue& posted(RankId rank) const { return endpoints_[rank].posted; }
  const MatchQueue& unreceived(RankId rank) const { return endpoints_[rank].unreceived; }
  bool hasUndecided(RankId rank) const { return endpoints_[rank].undecided > 0; }
  bool isComplete(RankId rank, RequestId id) const { return request(rank, id).is.complete; }

  RequestRecord& editRequest(RankId rank, RequestId id) { return endpoints_.edit(rank).slots[slotOf(id)]; }
  Waiting& editWaiting(RankId rank) { return endpoints_.edit(rank).waiting; }
  // A message counts as part of its destination.
  Message& editMessage(MessageId id) {
    if (seldom(rewinds_)) endpoints_.edit(messages_[id].head.destination);
    return messages_.edit(id);
  }

  template <class Visit>
  void forEachRequest(RankId rank, Visit visit) const {
    const std::vector<RequestRecord>& slots = endpoints_[rank].slots;
    for (RequestId slot = 0; slot < slots.size(); ++slot) {
      if (slots[slot].kind != RequestKind::Free) visit(slot == 0 ? kProbe : slot - 1, slots[slot]);
    }
  }
  template <class Visit>
  void forEachMessage(Visit visit) const {
    std::vector<bool> free(used_);
    for (MessageId id = firstFree_; id != kNone; id = messages_[id].nextFree) free[id] = true;
    for (MessageId id = 0; id < used_; ++id) {
      if (!free[id]) visit(messages_[id]);
    }
  }
  void prefetchEndpoint(RankId rank) const { prefetchObject(endpoints_[rank]); }
  // Reads the endpoint.
  void prefetchRequests(RankId rank) const {
    constexpr std::size_t kMost = 12;
    const Endpoint& endpoint = endpoints_[rank];
    endpoint.posted.prefetch();
    __builtin_prefetch(endpoint.waiting.requests.data());
    for (std::size_t slot = 1; slot < std::min(endpoint.slots.size(), kMost); ++slot)
      __builtin_prefetch(&endpoint.slots[slot]);
  }
  // Small and dense.
  static std::uint32_t slotOf(RequestId id) { return id == kProbe ? 0 : id + 1; }

  // The caller fills in the payload. A message takes part in matching from when it is delivered, which must
  // be in the order of sending between two ranks.
  MessageId send(RankId rank, const Send& operation, bool withRequest);
  // Returns the receive that has simply taken it, or kNone.
  RequestId deliver(MessageId id);
  // Likewise a receive, from when it is posted, and the message that it has simply taken.
  RequestRecord& prepareReceive(RankId rank, RequestId id, const Receive& operation, RequestKind kind);
  MessageId post(RankId rank, RequestId id);
  void addCompleted(RankId rank, RequestId id, const Origin& origin);

  // The receives matched in any other way since the caller last cleared this list.
  std::vector<RequestRef> matches;

  // The message from `source` that a receive could take now, or kNone. A poll, which is not posted,
  // gives kNone as its id.
  MessageId available(RankId rank, RequestId id, const Envelope& pattern, RankId source) const;
  void promise(RankId rank, RequestId id, int source);
  void setHold(MessageId id, Hold hold);

  // Frees the probe, and keeps its message under this id.
  void claimProbed(RankId rank, RequestId id);

  // Whether it is a send or receive that has found no partner yet.
  bool isUnmatched(RankId rank, RequestId id) const;
  // Takes such a one out of matching.
  void withdraw(RankId rank, RequestId id);
  // Parts a message from its sender's request.
  void detach(MessageId id);
  void discard(MessageId id);
  void release(RankId rank, RequestId id);

  // The earlier member's call, if this one does not agree with it. Then nothing is entered.
  const Collective* enter(RankId rank, const Collective& operation, Ref<Blob> data,
                          std::span<const int> needed, Ref<Gathering>& gathering);
  const Gathering& gatheringOf(const RequestRecord& request) const {
    return request.gathering ? *request.gathering : *openGathering(request);
  }
  // Null once all members have entered.
  Gathering* openGathering(const RequestRecord& request) const;
  const Gatherings& openGatherings() const { return gatherings_[0]; }
  // A member whose contribution the request still needs, or -1.
  int missingFor(const RequestRecord& request) const {
    return gatheringOf(request).missingFor(request.member(), request.needs);
  }

  struct Mark {
    std::size_t endpoints = 0;
    std::size_t messages = 0;
    std::size_t gatherings = 0;
    MessageId firstFree = kNone;
    MessageId used = 0;
  };
  Mark mark() { return {endpoints_.mark(), messages_.mark(), gatherings_.mark(), firstFree_, used_}; }
  void rewind(const Mark& mark);
  std::span<const std::uint32_t> changedRanks() const { return endpoints_.changes(); }
  bool gatheringsChanged() const { return !gatherings_.changes().empty(); }
  void forgetChanges();

 private:
  struct Endpoint {
    std::vector<RequestRecord> slots;
    std::uint32_t undecided = 0;  // deferred receives and held messages
    std::uint32_t operations = 0;
    Waiting waiting;
    MatchQueue posted;
    MatchQueue unreceived;
  };

  void keepLentData(RankId rank, RequestId id, MessageId message);
  static RequestRecord& open(Endpoint& endpoint, RequestId id, RequestKind kind, const Origin& origin);
  void join(RequestRecord& receive, MessageId message);
  bool tryMatch(RankId rank, RequestId id);
  void settle(RankId rank);

  Rewindable<Endpoint> endpoints_;
  Rewindable<Message> messages_;
  Rewindable<Gatherings> gatherings_;  // one
  MessageId firstFree_ = kNone;
  MessageId used_ = 0;
  Combine combine_;
  bool rewinds_;
};

}  // namespace mpisim
