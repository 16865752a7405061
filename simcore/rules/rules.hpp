// How operations make progress: completing, waiting, polling, cancelling, ready sends and leaving a
// collective. Wherever MPI leaves open when or whether something happens, the rules ask their scheduler:
//
//   Seconds timeOf(RankId)                      for traces
//   void sent(MessageId)                        it calls deliver, and complete if it buffers the send
//   void posting(RankId, RequestId, RequestRecord&, const Receive&)     it may defer the receive
//   void matched(RequestRef receive, MessageId) it calls complete for both sides
//   void beganToReceive(RequestRef claim, MessageId)    it calls complete for the send, as matched does not
//   bool postedBefore(RequestRef receive, MessageId)                    for sure
//   void entered(RequestRef, Gathering&, const Collective&, const CollectiveLists&)    it calls leave
//   void unblocked(RequestRef, Gathering&, RankId last)                 likewise, for a member that was held
//   bool knowsToBeComplete(RequestRef)
//   void collecting(RequestRef, position)
//   void progressed(RequestRef, const RequestRecord&)                   a request is now complete
//   void readySendFailed(const Message&)
#pragma once

#include <algorithm>

#include "simcore/rules/answer.hpp"
#include "simcore/rules/causality.hpp"
#include "simcore/rules/tracer.hpp"
#include "simcore/rules/world.hpp"

namespace mpisim {

template <class Scheduler>
class Rules {
 public:
  Rules(Scheduler& scheduler, World& world, Causality& causality)
      : scheduler_(scheduler), world_(world), causality_(causality) {}

  Tracer tracer{nullptr};

  // `fill` is given the message's payload.
  void send(RankId rank, const Send& operation, bool withRequest, auto fill) {
    const MessageId id = world_.send(rank, operation, withRequest);
    Message& message = world_.editMessage(id);
    fill(message.payload);
    if (tracer) tracer.sent(scheduler_.timeOf(rank), message);
    if (causality_.active()) causality_.sent(id);
    scheduler_.sent(id);
  }

  void deliver(MessageId id) {
    const Message& message = world_.message(id);
    if (seldom(message.stage == Message::Stage::CancelledOnTheWay)) return world_.discard(id);
    if (seldom(message.head.mode == SendMode::Ready) &&
        world_.posted(message.head.destination).first(message.envelope()) == kNone) {
      scheduler_.readySendFailed(message);
    }
    const RankId destination = message.head.destination;
    if (const RequestId taker = world_.deliver(id); taker != kNone) announce({destination, taker}, id);
    announceMatches();
  }

  void receive(RankId rank, RequestId id, const Receive& operation, RequestKind kind = RequestKind::Receive) {
    RequestRecord& request = world_.prepareReceive(rank, id, operation, kind);
    scheduler_.posting(rank, id, request, operation);
    if (tracer) tracer.posted(scheduler_.timeOf(rank), rank, id, request);
    if (causality_.active()) causality_.posted({rank, id});
    if (const MessageId taken = world_.post(rank, id); taken != kNone) announce({rank, id}, taken);
    announceMatches();
  }

  // Has a deferred receive take the message of `source`, now or once it comes.
  void promise(RankId rank, RequestId id, int source) {
    world_.promise(rank, id, source);
    announceMatches();
  }
  void setHold(MessageId id, Hold hold) {
    world_.setHold(id, hold);
    announceMatches();
  }

  // Returns an earlier member's call that this one does not agree with, or null.
  const Collective* enter(RankId rank, const Collective& operation, Ref<Blob> data,
                          const CollectiveLists& lists) {
    Ref<Gathering> gathering;
    if (const Collective* other = world_.enter(rank, operation, std::move(data), lists.needed, gathering))
      return other;
    const RequestId id = operation.request;
    if (tracer) tracer.posted(scheduler_.timeOf(rank), rank, id, world_.request(rank, id), operation.bytes);
    if (causality_.active()) causality_.entered(rank, *gathering, operation.member);
    scheduler_.entered({rank, id}, *gathering, operation, lists);
    if (gathering->full() && gathering->holdsMembers) unblockMembers(*gathering, rank);
    return nullptr;
  }

  // Completes a collective's request if it has what it `needs`, and else holds it until all have entered.
  void leave(RequestRef member, Gathering& gathering, Needs needs) {
    RequestRecord& request = world_.editRequest(member.rank, member.id);
    request.is.held = gathering.missingFor(request.member(), needs) >= 0;
    if (request.is.held) {
      gathering.holdsMembers = true;
      return;
    }
    request.gathering = &gathering;
    complete(member);
  }

  void complete(RequestRef which) {
    RequestRecord& request = world_.editRequest(which.rank, which.id);
    request.is.complete = true;
    if (request.role == ReceiveRole::Service) ++world_.editWaiting(which.rank).serviceMessages;
    scheduler_.progressed(which, request);
  }

  // A cancel wins only while the request has no partner. Returns whether it did.
  bool cancel(RankId rank, RequestId id) {
    if (!world_.isUnmatched(rank, id)) {
      completeIfClaimed({rank, id});
      return false;
    }
    world_.withdraw(rank, id);
    world_.editRequest(rank, id).is.cancelled = true;
    complete({rank, id});
    announceMatches();
    return true;
  }

  void release(RankId rank, RequestId id) {
    const RequestRecord& request = world_.request(rank, id);
    if (request.kind == RequestKind::Claim) {
      if (causality_.active()) causality_.beganToReceive(causality_.pastOf(rank), request.message);
      scheduler_.beganToReceive({rank, id}, request.message);
    } else if (tracer) {
      tracer.collected(scheduler_.timeOf(rank), world_, rank, id);
    }
    if (request.is.complete && request.role == ReceiveRole::Service)
      --world_.editWaiting(rank).serviceMessages;
    if (causality_.active()) causality_.released({rank, id});
    world_.release(rank, id);
    announceMatches();
  }

  // `awaited.requests` must last as long as the wait.
  void beginWait(RankId rank, const Await& awaited) {
    Waiting& waiting = world_.editWaiting(rank);
    waiting.origin = awaited.origin;
    waiting.requests = {awaited.requests.data(), awaited.requests.size()};
    waiting.cursor = 0;
    waiting.pick = kUndecided;
    waiting.mode = awaited.mode;
    waiting.polling = awaited.poll;
    waiting.closed = false;
  }

  // Makes the rank's wait, or its poll that is to succeed, that of a probe.
  void postProbe(RankId rank, const Probe& probe) {
    beginWait(rank, {.origin = probe.pattern.origin, .requests = {&kProbe, 1}});
    world_.editWaiting(rank).claim = probe.pattern.request;
    receive(rank, kProbe, probe.pattern, probe.take ? RequestKind::Receive : RequestKind::Peek);
  }

  // Has a wait for any or some report the request at this position.
  void pick(RankId rank, int position) {
    Waiting& waiting = world_.editWaiting(rank);
    waiting.pick = position;
    if (waiting.mode == WaitFor::Some) world_.editRequest(rank, waiting.requests[position]).is.picked = true;
  }

  bool waitIsOver(RankId rank) {
    const Waiting& waiting = world_.waiting(rank);
    if (waiting.polling) return false;
    if (waiting.mode == WaitFor::All) {
      std::uint32_t next = waiting.cursor;
      while (next < waiting.requests.size() && world_.isComplete(rank, waiting.requests[next])) ++next;
      if (next != waiting.cursor) world_.editWaiting(rank).cursor = next;
      return next == waiting.requests.size();
    }
    if (waiting.mode == WaitFor::Any)
      return waiting.pick >= 0 && world_.isComplete(rank, waiting.requests[waiting.pick]);
    return waiting.mode == WaitFor::Finished || waiting.closed;
  }

  // Gives the completions of a wait that is over, and frees their requests.
  void collect(RankId rank, Answer& answer) {
    const Waiting& waiting = world_.waiting(rank);
    const std::span<const RequestId> requests = waiting.requests;
    const WaitFor mode = waiting.mode;
    answer.begin(mode == WaitFor::Any ? 1 : requests.size());
    const std::uint32_t end = mode == WaitFor::Any ? waiting.pick + 1 : requests.size();
    for (std::uint32_t position = mode == WaitFor::Any ? waiting.pick : 0; position < end; ++position) {
      const RequestId id = requests[position];
      if (mode == WaitFor::Some && !world_.request(rank, id).is.picked) continue;
      if (mode == WaitFor::Finished && !scheduler_.knowsToBeComplete({rank, id})) continue;
      collectOne({rank, id}, position, answer);
    }
    if (mode != WaitFor::Finished) trace(TraceKind::Resume, rank, waiting.origin);
  }

  // A message for a rank's service handler interrupts any wait.
  bool hasServiceMessage(RankId rank) const { return seldom(world_.waiting(rank).serviceMessages > 0); }
  void collectServiceMessage(RequestRef receive, Answer& answer) {
    --world_.editWaiting(receive.rank).serviceMessages;
    answer.begin(1);
    collectOne(receive, 0, answer);
  }

  void trace(TraceKind kind, RankId rank, const Origin& origin = {}) {
    if (tracer) tracer.mark(kind, scheduler_.timeOf(rank), world_, rank, origin);
  }

 private:
  void collectOne(RequestRef which, std::uint32_t position, Answer& answer) {
    const RequestRecord& request = world_.request(which.rank, which.id);
    scheduler_.collecting(which, position);
    if (tracer) tracer.collected(scheduler_.timeOf(which.rank), world_, which.rank, which.id);
    const bool hasMessage = request.receives() && request.message != kNone;
    answer.add(which.id, position, request, hasMessage ? &world_.message(request.message) : nullptr);
    if (hasMessage && request.kind == RequestKind::Peek) world_.editMessage(request.message).shown = true;
    if (causality_.active()) causality_.collected(which);
    if (which.id == kProbe && request.kind == RequestKind::Receive) [[unlikely]]
      return world_.claimProbed(which.rank, world_.waiting(which.rank).claim);
    world_.release(which.rank, which.id);
  }

  void announce(RequestRef receive, MessageId id) {
    const Message& message = world_.message(id);
    if (seldom(message.head.mode == SendMode::Ready) && !scheduler_.postedBefore(receive, id))
      scheduler_.readySendFailed(message);
    if (causality_.active()) causality_.matched(receive, id);
    scheduler_.matched(receive, id);
  }

  // A cancel does not wait for the receive of a message that a matched probe has taken.
  void completeIfClaimed(RequestRef send) {
    const RequestRecord& request = world_.request(send.rank, send.id);
    if (request.kind != RequestKind::Send || request.message == kNone) return;
    const MessageId id = request.message;
    bool claimed = false;
    world_.forEachRequest(request.envelope.source, [&](RequestId other, const RequestRecord& each) {
      claimed = claimed || (each.message == id && (other == kProbe || each.kind == RequestKind::Claim));
    });
    if (!claimed) return;
    world_.editMessage(id).payload.keep();
    world_.detach(id);
    complete(send);
  }

  void announceMatches() {
    if (seldom(!world_.matches.empty())) announceListedMatches();
  }

  [[gnu::noinline]] void announceListedMatches() {
    for (std::size_t next = 0; next < world_.matches.size(); ++next) {
      const RequestRef receive = world_.matches[next];
      announce(receive, world_.request(receive.rank, receive.id).message);
    }
    world_.matches.clear();
  }

  void unblockMembers(Gathering& gathering, RankId last) {
    const Collective& opener = gathering.opener;
    for (int member = 0; member < opener.members.size(); ++member) {
      const RequestRef each{opener.members.worldRank(member), gathering.members[member].request};
      const RequestRecord& request = world_.request(each.rank, each.id);
      const bool same = request.kind == RequestKind::Collective &&
                        request.envelope.context == opener.context &&
                        request.envelope.tag == static_cast<int>(opener.sequence);
      if (same && request.is.held) scheduler_.unblocked(each, gathering, last);
    }
  }

  Scheduler& scheduler_;
  World& world_;
  Causality& causality_;
};

}  // namespace mpisim
