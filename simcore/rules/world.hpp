// MPI's matching rules, and all that is pending between the ranks. A world is a value: `check` copies it.
//
// A receive can take a message only if that is the oldest from its sender that fits the receive, and
// the receive is the oldest that fits the message. The world makes every such match at once, except
// where its driver has deferred a receive or held a message. When requests complete is up to the driver.
#pragma once

#include <map>
#include <optional>
#include <utility>

#include "simcore/findings/finding.hpp"
#include "simcore/rules/gathering.hpp"
#include "simcore/rules/match_queue.hpp"

namespace mpisim {

using MessageId = std::uint32_t;

// A probe is a receive with this id that stands behind all others.
constexpr RequestId kProbe = kNone - 1;
constexpr int kUndecided = -100;

enum class Hold : std::uint8_t { None, Undecided, UntilCancelled };

struct Message {
  Send head;
  RankId source = 0;
  std::uint32_t operation = 0;
  Bytes data;
  Ref<Blob> copy;       // null while the data is lent
  Ref<Blob> knowledge;  // see causality.hpp
  bool hasRequest = false;
  Hold hold = Hold::None;
  std::uint8_t timesProbed = 0;
  std::uint16_t timesMissed = 0;

  Envelope envelope() const { return {head.context, source, head.tag}; }
  // Names the message within an execution.
  static std::uint64_t linkOf(RankId rank, std::uint32_t operation) {
    return static_cast<std::uint64_t>(rank) << 32U | operation;
  }
  std::uint64_t link() const { return linkOf(source, operation); }
  Fingerprint fingerprint() const;
};

enum class RequestKind : std::uint8_t { Free, Send, Receive, Peek, Collective, Local };

struct Request {
  RequestKind kind = RequestKind::Free;
  bool complete = false;
  bool cancelled = false;
  bool deferred = false;     // matches only the source that it is promised to
  bool cancellable = false;  // the driver expects that it may be cancelled
  bool marked = false;       // for the driver's own use
  std::uint16_t timesMissed = 0;
  std::uint32_t operation = 0;
  // Of a send, until it is received; of a receive, once it is matched.
  MessageId message = kNone;
  Envelope envelope;  // of a send, `source` is the destination; of a collective, it is the member
  Origin origin;
  Seconds postedAt = 0;
  Ref<Blob> knowledge;

  ReceiveRole role = ReceiveRole::Plain;
  int promise = kUndecided;
  Group senders;

  Needs needs = Needs::Everyone;
  SendMode mode = SendMode::Standard;
  std::uint64_t sequence = 0;  // of a collective; of a send, the operation that received it
  Ref<Blob> listed;
  Ref<Gathering> gathering;  // set by the driver, at the latest when it completes the request

  bool receives() const { return kind == RequestKind::Receive || kind == RequestKind::Peek; }
  bool unmatchedReceive() const { return receives() && message == kNone && !complete; }
  int member() const { return envelope.source; }
  std::span<const int> listedMembers() const {
    return {reinterpret_cast<const int*>(bytesOf(listed).data()), bytesOf(listed).size() / sizeof(int)};
  }
};

struct RequestRef {
  RankId rank = 0;
  RequestId id = 0;
};

// Completions for one rank, and what keeps their data alive.
struct Answer {
  std::vector<Completion> completions;
  std::vector<Ref<Blob>> blobs;
  std::vector<Ref<Gathering>> gatherings;

  void clear() {
    completions.clear();
    blobs.clear();
    gatherings.clear();
  }
};

class World {
 public:
  using GatheringKey = std::pair<ContextId, std::uint64_t>;

  // A world that will be copied shares its gatherings with the copies until one changes.
  World(int ranks, bool willBeCopied) : ranks_(ranks), willBeCopied_(willBeCopied) {}

  int size() const { return static_cast<int>(ranks_.size()); }
  std::uint32_t nextOperation(RankId rank) { return ++ranks_[rank].operations; }
  std::uint32_t operations(RankId rank) const { return ranks_[rank].operations; }

  Request& request(RankId rank, RequestId id) { return ranks_[rank].slots[slotOf(id)]; }
  const Request& request(RankId rank, RequestId id) const { return ranks_[rank].slots[slotOf(id)]; }
  RequestId idOf(RankId rank, const Request& request) const {
    return &request - ranks_[rank].slots.data() - 1;
  }
  Message& message(MessageId id) { return messages_[id]; }
  const Message& message(MessageId id) const { return messages_[id]; }
  const MatchQueue& posted(RankId rank) const { return ranks_[rank].posted; }
  const MatchQueue& unreceived(RankId rank) const { return ranks_[rank].unreceived; }
  bool hasUndecided(RankId rank) const { return ranks_[rank].undecided > 0; }

  template <class Visit>
  void forEachRequest(RankId rank, Visit visit) const {
    const std::vector<Request>& slots = ranks_[rank].slots;
    for (RequestId slot = 0; slot < slots.size(); ++slot) {
      if (slots[slot].kind != RequestKind::Free) visit(slot == 0 ? kProbe : slot - 1, slots[slot]);
    }
  }

  // A message takes part in matching from when it is delivered, in the order of sending between two ranks.
  MessageId send(RankId rank, const Send& operation, Bytes data, Ref<Blob> copy, bool withRequest = true);
  void deliver(MessageId id);
  // Likewise a receive, from when it is posted.
  Request& prepareReceive(RankId rank, const Receive& operation, RequestKind kind);
  void post(RankId rank, RequestId id);
  void addCompleted(RankId rank, RequestId id, const Origin& origin);

  // The receives matched since the driver last cleared this list.
  std::vector<RequestRef> matches;

  // The message from `source` that a receive could take now, or kNone. A poll, which is not posted,
  // gives kNone as its id.
  MessageId available(RankId rank, RequestId id, const Envelope& pattern, RankId source) const;
  void promise(RankId rank, RequestId id, int source);
  void setHold(MessageId id, Hold hold);

  // Takes an unmatched receive or a delivered, unreceived message out of matching.
  void withdrawReceive(RankId rank, RequestId id);
  void withdrawMessage(MessageId id);
  void discard(MessageId id) {
    messages_[id].copy.reset();
    messages_[id].knowledge.reset();
    freeMessages_.push_back(id);
  }
  void release(RankId rank, RequestId id);

  struct Entered {
    Ref<Gathering> gathering;
    std::optional<Finding> mismatch;
  };
  Entered enter(RankId rank, const Collective& operation, Ref<Blob> data, std::span<const int> needed);
  // Null once all members have entered.
  Gathering* openGathering(const Request& request) const;
  const std::map<GatheringKey, Ref<Gathering>>& openGatherings() const { return gatherings_; }
  // The member's request, if it has not been released or collected.
  Request* requestOf(const Gathering& gathering, int member);

  // Adds a complete request to the answer, and frees it.
  void collect(RankId rank, RequestId id, std::uint32_t position, Answer& answer);
  // Of what collect() would add.
  Fingerprint completionFingerprint(const Request& request) const;
  Fingerprint fingerprint() const;

 private:
  struct RankState {
    std::vector<Request> slots;
    MatchQueue posted;
    MatchQueue unreceived;
    std::uint32_t undecided = 0;  // deferred receives and held messages
    std::uint32_t operations = 0;
  };

  static std::uint32_t slotOf(RequestId id) { return id == kProbe ? 0 : id + 1; }
  Request& open(RankId rank, RequestId id, RequestKind kind, const Origin& origin);
  void join(RankId rank, RequestId id, MessageId message);
  bool tryMatch(RankId rank, RequestId id);
  void settle(RankId rank);

  std::vector<RankState> ranks_;
  std::vector<Message> messages_;
  std::vector<MessageId> freeMessages_;
  std::map<GatheringKey, Ref<Gathering>> gatherings_;
  bool willBeCopied_;
};

}  // namespace mpisim
