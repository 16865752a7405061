#include "simcore/explore/lazy_scheduler.hpp"

#include "simcore/choice/script.hpp"
#include "simcore/diagnosis/misuse.hpp"
#include "simcore/explore/state_fingerprint.hpp"

namespace mpisim {

LazyScheduler::LazyScheduler(ExecutionState& state, SearchContext& context)
    : rules(*this, state.world, state.causality),
      now_(state),
      context_(context),
      tracksReceives_(context.traits.makesReadySends),
      queued_(state.world.size()) {
  rules.tracer = Tracer(context.settings.trace);
}

void LazyScheduler::enqueue(RankId rank) {
  if (queued_[rank]) return;
  queued_[rank] = true;
  movable_.push_back(rank);
}

std::optional<RankId> LazyScheduler::dequeue() {
  if (movable_.empty()) return std::nullopt;
  const RankId rank = movable_.front();
  movable_.pop_front();
  queued_[rank] = false;
  return rank;
}

void LazyScheduler::completeEarly(RequestRef which) {
  const RequestRecord& request = now_.world.request(which.rank, which.id);
  if (request.kind != RequestKind::Collective) return rules.complete(which);
  rules.leave(which, *now_.world.openGathering(request), request.needs);
}

void LazyScheduler::promise(RankId rank, RequestId id) {
  const RequestRecord& request = now_.world.request(rank, id);
  if (!request.is.complete) now_.promises.push_back({rank, id, request.operation});
}

void LazyScheduler::postProbe(RankId rank, const Probe& probe, int source) {
  probedSource_ = source;
  if (probe.take) now_.editNotesOn(rank, probe.pattern.request) = {};
  rules.postProbe(rank, probe);
}

void LazyScheduler::note(RankId rank, const Ref<SharedFinding>& finding) {
  if (rules.tracer && rank >= 0) rules.tracer.found(timeOf(rank), rank, finding->finding);
  if (context_.settings.script != nullptr || context_.known.isNew(finding->finding))
    now_.unreported.push_back(finding);
}

bool LazyScheduler::mayBeCancelled(RankId rank, const RequestRecord& request) const {
  const Script* script = context_.settings.script;
  if (script == nullptr) return context_.traits.cancelledSites.contains(request.origin.site);
  const Decision* decision = script->find(rank, request.operation);
  return decision != nullptr && decision->key.kind == ChoiceKind::Cancel;
}

void LazyScheduler::sent(MessageId id) {
  Message& message = now_.world.editMessage(id);
  const RankId rank = message.source;
  if (rank == now_.nextTurn && now_.choices > 0 && !now_.fair) now_.nextTurn = (rank + 1) % now_.world.size();
  context_.sends.add(message.head.destination, message.envelope());
  now_.editMessageNotes(id) = {};
  const FullPool& pool = now_.ranks[message.head.destination].pool;
  if (!pool.isOverFor(now_.causality.pastOf(rank)) && message.envelope().matches(pool.pattern))
    context_.traits.overtakenSites.insert(pool.site);
  if (message.head.mode == SendMode::Ready) context_.traits.makesReadySends = true;
  if (message.head.mode == SendMode::Buffered) context_.traits.makesBufferedSends = true;
  if (message.hasRequest) {
    const bool cancellable = mayBeCancelled(rank, now_.world.request(rank, message.head.request));
    now_.editNotesOn(rank, message.head.request) = {.cancellable = cancellable};
    if (cancellable) message.hold = Hold::Undecided;
    if (message.head.mode == SendMode::Standard && context_.job.assumesBuffering)
      now_.world.editRequest(rank, message.head.request).is.complete = true;
  }
  rules.deliver(id);
}

void LazyScheduler::posting(RankId rank, RequestId id, RequestRecord& request, const Receive& operation) {
  const bool cancellable = id != kProbe && mayBeCancelled(rank, request);
  now_.editNotesOn(rank, id) = {.senders = operation.senders, .cancellable = cancellable};
  if (operation.source == kAnySource) context_.sends.addWildcard(rank, request.envelope);
  request.is.deferred = operation.source == kAnySource || cancellable;
  if (id == kProbe) request.promise = probedSource_;
  if (tracksReceives_ && operation.role == ReceiveRole::Plain) now_.causality.addFact(rank);
}

bool LazyScheduler::postedBefore(RequestRef receive, MessageId id) const {
  if (!tracksReceives_ || receive.id == kProbe) return receive.id != kProbe;
  return now_.causality.pastOfMessage(id).knows(now_.causality.pastOf(receive).ownFact());
}

void LazyScheduler::readySendFailed(const Message& message) { note(readySendTooEarly(message)); }

void LazyScheduler::matched(RequestRef which, MessageId id) {
  World& world = now_.world;
  const RequestRecord& receive = world.request(which.rank, which.id);
  const Message& message = world.message(id);
  const RequestRef send{message.source, message.head.request};
  if (receive.kind == RequestKind::Peek && message.hasRequest) {
    // A message that has only been probed can still be cancelled.
    if (now_.notesOn(send.rank, send.id).cancellable) world.setHold(id, Hold::Undecided);
    ++now_.editMessageNotes(id).timesProbed;
  }
  // A cancel does not wait for the receive of a message that a matched probe has taken.
  if (which.id != kProbe || (receive.kind == RequestKind::Receive && now_.ranks[send.rank].cancels(send.id)))
    beganToReceive(which, id);
  if (receive.kind == RequestKind::Receive && receive.envelope.source == kAnySource) {
    wildcardMatches_.erase(wildcardMatches_.begin() + now_.wildcardMatches++, wildcardMatches_.end());
    wildcardMatches_.emplace_back(message, receive);
  }
  rules.complete(which);
}

void LazyScheduler::beganToReceive(RequestRef /*claim*/, MessageId id) {
  const Message& message = now_.world.message(id);
  if (!message.hasRequest) return;
  now_.world.detach(id);
  rules.complete({message.source, message.head.request});
}

void LazyScheduler::entered(RequestRef member, Gathering& gathering, const Collective& /*operation*/,
                            const CollectiveLists& /*lists*/) {
  now_.editNotesOn(member.rank, member.id) = {};
  // The last one too, so that members go on in their order.
  now_.world.editRequest(member.rank, member.id).is.held = gathering.holdsMembers = true;
}

// A buffered message may stay in its buffer for as long as its sender has no sign that it has been received.
bool LazyScheduler::knowsToBeComplete(RequestRef which) const {
  const RequestRecord& request = now_.world.request(which.rank, which.id);
  if (request.kind != RequestKind::Send || request.mode != SendMode::Buffered) return request.is.complete;
  const Fact received = now_.notesOn(which.rank, which.id).received;
  return received.number > 0 && now_.causality.pastOf(which.rank).knows(received);
}

void LazyScheduler::noteEndOf(RequestRef which) {
  const RequestRecord& request = now_.world.request(which.rank, which.id);
  const MessageId sent = request.kind == RequestKind::Send ? request.message : kNone;
  if (sent != kNone && now_.world.message(sent).hold != Hold::None) {
    // It can no longer be cancelled.
    now_.broken = now_.broken || now_.world.message(sent).hold == Hold::UntilCancelled;
    now_.editNotesOn(which.rank, which.id).cancellable = false;
    rules.setHold(sent, Hold::None);
  }
  if (const std::optional<RequestRef> send = bufferedSendOf(now_.world, request))
    now_.editNotesOn(send->rank, send->id).received = now_.causality.addFact(which.rank);
}

void LazyScheduler::collecting(RequestRef which, std::uint32_t position) {
  if (which.id != kProbe) noteEndOf(which);
  if (now_.ranks[which.rank].pool.left > 0 && which.id != kProbe &&
      now_.notesOn(which.rank, which.id).inFullPool) {
    now_.editNotesOn(which.rank, which.id).inFullPool = false;
    FullPool& pool = now_.ranks.edit(which.rank).pool;
    if (--pool.left == 0) pool.over = now_.causality.addFact(which.rank);
  }
  const Step& at = *now_.ranks[which.rank].at;
  if (!at.after && at.node == 0) return;
  const RequestRecord& request = now_.world.request(which.rank, which.id);
  collectedParts.push_back({senderOf(now_.world, request), request.needs, request.gathering});
  collected.add(completionFingerprint(now_, request));
  collected.add(static_cast<int>(which.id), static_cast<int>(position));
}

}  // namespace mpisim
