// What the world keeps about each message, request and waiting rank.
#pragma once

#include "simcore/rules/gathering.hpp"
#include "simcore/rules/match_queue.hpp"
#include "simcore/rules/payload.hpp"

namespace mpisim {

using MessageId = std::uint32_t;

// A probe is a receive with this id that stands behind all others.
inline constexpr RequestId kProbe = kNone - 1;
constexpr int kUndecided = -100;

enum class Hold : std::uint8_t { None, Undecided, UntilCancelled };

struct Message {
  enum class Stage : std::uint8_t { Travelling, CancelledOnTheWay, Unreceived, Matched };

  Send head;
  Payload payload;
  RankId source = 0;
  std::uint32_t operation = 0;
  MessageId nextFree = kNone;
  Stage stage = Stage::Travelling;
  bool hasRequest = false;
  Hold hold = Hold::None;
  bool shown = false;  // to its receiver, by a probe

  Envelope envelope() const { return {head.context, source, head.tag}; }
  // Names the message within an execution.
  static std::uint64_t linkOf(RankId rank, std::uint32_t operation) {
    return static_cast<std::uint64_t>(rank) << 32U | operation;
  }
  std::uint64_t link() const { return linkOf(source, operation); }
};

// A claim is a message that a matched probe has taken, and whose receive has not begun.
enum class RequestKind : std::uint8_t { Free, Send, Receive, Peek, Claim, Collective, Local };

struct RequestRecord {
  struct Flags {
    bool complete : 1 = false;
    bool cancelled : 1 = false;
    bool deferred : 1 = false;  // matches only the source that it is promised to
    bool awaited : 1 = false;   // in a wait for any or some, now or earlier
    bool picked : 1 = false;    // a wait for some will report it
    bool held : 1 = false;      // leaves its collective once that is full
  };

  RequestKind kind = RequestKind::Free;
  Flags is;
  ReceiveRole role : 8 = ReceiveRole::Plain;
  SendMode mode : 4 = SendMode::Standard;
  Needs needs : 4 = Needs::Everyone;
  std::uint32_t operation = 0;
  // Of a send, until the message is gone; of a receive, once it is matched.
  MessageId message = kNone;
  int promise = kUndecided;
  // Of a send, `source` is the destination. Of a collective, it is the member, and `tag` the sequence.
  Envelope envelope;
  Origin origin;
  Seconds postedAt = 0;      // in simulated time
  Ref<Gathering> gathering;  // at the latest once it is complete

  bool receives() const { return kind == RequestKind::Receive || kind == RequestKind::Peek; }
  bool unmatchedReceive() const { return receives() && message == kNone && !is.complete; }
  int member() const { return envelope.source; }
  std::uint64_t sequence() const { return static_cast<std::uint32_t>(envelope.tag); }
};

struct RequestRef {
  RankId rank = 0;
  RequestId id = 0;
};

// What a rank waits for. Its scheduler keeps the list of requests alive.
struct Waiting {
  Origin origin;
  std::span<const RequestId> requests;
  std::uint32_t cursor = 0;  // the requests before it are complete
  int pick = kUndecided;     // the position of the request picked last
  WaitFor mode : 8 = WaitFor::All;
  bool polling = false;  // it is still open whether this poll finds anything
  bool closed = false;   // a wait for some reports no more than it has picked
  std::uint32_t serviceMessages = 0;
  RequestId claim = kNone;  // for the message of a matched probe
};

}  // namespace mpisim
