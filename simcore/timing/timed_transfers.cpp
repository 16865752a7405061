#include "simcore/base/engine_scope.hpp"
#include "simcore/diagnosis/misuse.hpp"
#include "simcore/timing/timed_run.hpp"

namespace mpisim {
namespace {

constexpr std::size_t kMostTakings = 512;

enum Salt { kDelay, kDelayScale, kUnbuffered };

}  // namespace

MessageId& TimedRun::lastInFlight(RankId source, RankId destination) {
  const std::size_t slot = 5 * static_cast<std::size_t>(source) + 3 * static_cast<std::size_t>(destination);
  return lastInFlight_[slot & (lastInFlight_.size() - 1)];
}

void TimedRun::send(const Send& operation, Bytes data, bool lend) { transmit(operation, data, lend, true); }

[[gnu::flatten]] bool TimedRun::sendAtOnce(const Send& operation, Bytes data) {
  const bool buffered = operation.mode == SendMode::Standard &&
                        data.size() + operation.extraBytes <= kEagerLimit && job_.seed == 0;
  if (!buffered || !isUnobserved()) return false;
  transmit(operation, data, false, false);
  world_.nextOperation(mpisim_current_rank);
  return true;
}

[[gnu::always_inline]] inline void TimedRun::transmit(const Send& operation, Bytes data, bool lend,
                                                      bool withRequest) {
  const EngineScope engine;
  const RankId rank = mpisim_current_rank;
  Actor& actor = beginOperation(operation.origin);
  const std::uint64_t bytes = data.size() + operation.extraBytes;
  const bool rendezvous = operation.mode == SendMode::Synchronous ||
                          (bytes > kEagerLimit && operation.mode != SendMode::Immediate);
  Ref<Blob> copy;
  if (!data.empty() && !(rendezvous && lend && host_.staysInPlace(data))) {
    copy = Blob::copyOf(data);
    data = copy->bytes();
  }
  const MessageId id = world_.send(rank, operation, data, std::move(copy), withRequest);
  const Message& message = world_.message(id);
  if (tracer_) tracer_.sent(actor.clock, message);
  ++outcome_.summary.messages;
  outcome_.summary.bytes += bytes;

  if (id >= transits_.size()) transits_.resize(id + 1);
  const MessageId earlier = std::exchange(lastInFlight(rank, operation.destination), id);
  transits_[id] = {.bytes = bytes, .earlier = earlier, .rendezvous = rendezvous};
  if (earlier != kNone) transits_[earlier].later = id;
  ++actor.inFlight;

  Seconds departure = actor.clock;
  bool buffered = !rendezvous;
  if (job_.seed != 0) {
    // Mostly microseconds, now and then a millisecond.
    const double scale = 1U << luck(rank, message.operation, kDelayScale) % 11;
    departure += 1e-9 * static_cast<double>(luck(rank, message.operation, kDelay) % 1000) * scale;
    if (operation.mode == SendMode::Standard && luck(rank, message.operation, kUnbuffered) % 2 == 0)
      buffered = false;
  }
  if (message.hasRequest) world_.request(rank, operation.request).complete = buffered;
  events_.schedule(departure, callback(Event::Depart, id));
}

void TimedRun::depart(MessageId id) {
  const Message& message = world_.message(id);
  // The envelope of a message that waits for its receive is free, so that its time stays latency plus bytes
  // over bandwidth.
  if (transits_[id].rendezvous) return arrive(id);
  hardware_->transfer(message.source, message.head.destination, transits_[id].bytes,
                      callback(Event::Arrive, id));
}

void TimedRun::arrive(MessageId id) {
  const RankId source = world_.message(id).source;
  const RankId destination = world_.message(id).head.destination;
  for (MessageId earlier = transits_[id].earlier; earlier != kNone; earlier = transits_[earlier].earlier) {
    const Message& other = world_.message(earlier);
    if (other.source != source || other.head.destination != destination) continue;
    transits_[earlier].heldBehind = id;
    return;
  }

  for (; id != kNone; id = transits_[id].heldBehind) {
    Transit& transit = transits_[id];
    if (transit.earlier != kNone) transits_[transit.earlier].later = transit.later;
    (transit.later != kNone ? transits_[transit.later].earlier : lastInFlight(source, destination)) =
        transit.earlier;
    --actors_[source].inFlight;
    transit.delivered = true;
    if (transit.cancelled) {
      world_.discard(id);
      continue;
    }
    const Message& message = world_.message(id);
    if (message.head.mode == SendMode::Ready) {
      const RequestId receive = world_.posted(destination).first(message.envelope());
      if (receive == kNone || world_.request(destination, receive).postedAt > events_.now()) {
        findings_.add(readySendTooEarly(message));
      }
    }
    world_.deliver(id);
    handleMatches();
  }
  if (actors_[destination].streak) disturb(destination);
}

[[gnu::flatten]] void TimedRun::receive(const Receive& operation) {
  const EngineScope engine;
  beginOperation(operation.origin);
  post(operation, RequestKind::Receive);
}

void TimedRun::post(const Receive& operation, RequestKind kind) {
  const RankId rank = mpisim_current_rank;
  Request& request = world_.prepareReceive(rank, operation, kind);
  request.postedAt = actors_[rank].clock;
  if (tracer_) tracer_.posted(request.postedAt, rank, operation.request, request);
  if (operation.source == kAnySource) {
    if (const Decision* decision = scripted(rank, request.operation, operation.origin)) {
      request.deferred = true;
      request.promise = decision->pick;
    }
  }
  world_.post(rank, operation.request);
  handleMatches();
}

void TimedRun::handleMatches() {
  for (const auto& [rank, id] : world_.matches) {
    Request& request = world_.request(rank, id);
    const Message& message = world_.message(request.message);
    if (request.envelope.source == kAnySource) {
      record(rank, request.operation, ChoiceKind::Source, request.origin, message.source);
      if (takings_.size() == kMostTakings) takings_.clear();
      if (request.kind == RequestKind::Receive) takings_.emplace_back(message, request);
    }
    if (request.kind == RequestKind::Peek) {
      complete(rank, request);
      continue;
    }
    if (audit_.recording()) audit_.matched(message, rank, request);
    Transit& transit = transits_[request.message];
    transit.matched = true;
    const bool senderWaits =
        message.hasRequest && !world_.request(message.source, message.head.request).complete;
    if (!transit.rendezvous) complete(rank, request);
    if (!transit.rendezvous && !senderWaits) continue;
    const Handover handover{{rank, transit.rendezvous ? id : kNone, request.operation},
                            {message.source, senderWaits ? message.head.request : kNone, message.operation},
                            transit.bytes};
    events_.schedule(
        std::max(events_.now(), request.postedAt),
        callback(transit.rendezvous ? Event::Transfer : Event::Complete, handovers_.keep(handover)));
  }
  world_.matches.clear();
}

void TimedRun::transfer(std::uint32_t handover) {
  const Handover& parties = handovers_[handover];
  hardware_->transfer(parties.send.rank, parties.receive.rank, parties.bytes,
                      callback(Event::Complete, handover));
}

Request* TimedRun::requestFor(const Ticket& ticket) {
  if (ticket.id == kNone) return nullptr;
  Request& request = world_.request(ticket.rank, ticket.id);
  return request.kind != RequestKind::Free && request.operation == ticket.operation ? &request : nullptr;
}

void TimedRun::complete(RankId rank, Request& request) {
  Actor& actor = actors_[rank];
  request.complete = true;
  if (request.role == ReceiveRole::Service) {
    serviceMessages_.emplace(rank, world_.idOf(rank, request));
    actor.hasServiceMessage = true;
  }
  if (actor.streak) return disturb(rank);
  if (actor.state != State::Blocked) return;
  const bool awaited = actor.only != kNone          ? &request == &world_.request(rank, actor.only)
                       : actor.mode == WaitFor::All ? satisfied(rank)
                                                    : request.marked;
  if (awaited || actor.hasServiceMessage) wake(rank);
}

void TimedRun::collective(const Collective& operation, Bytes head, Bytes body, const CollectiveLists& lists) {
  const EngineScope engine;
  const RankId rank = mpisim_current_rank;
  const Actor& actor = beginOperation(operation.origin);
  Ref<Blob> data = head.empty() && body.empty() ? nullptr : Blob::copyOf(head, body);
  const World::Entered entered = world_.enter(rank, operation, std::move(data), lists.needed);
  if (entered.mismatch) {
    deadline_ = -1;
    fail(*entered.mismatch, 1);
  }
  Request& request = world_.request(rank, operation.request);
  request.gathering = entered.gathering;
  if (tracer_) tracer_.posted(actor.clock, rank, operation.request, request, operation.bytes);
  if (audit_.recording()) audit_.entered(rank, request);
  const Ticket ticket{rank, operation.request, request.operation};
  collectives_.enter(operation, lists, actor.clock, callback(Event::Leave, tickets_.keep(ticket)));
  if (!entered.gathering->full()) return;
  auto [held, end] = heldInCollectives_.equal_range(entered.gathering.get());
  for (; held != end; held = heldInCollectives_.erase(held)) {
    events_.schedule(actor.clock, callback(Event::Leave, tickets_.keep(held->second)));
  }
}

[[gnu::noinline]] void TimedRun::leave(const Ticket& ticket) {
  Request* request = requestFor(ticket);
  if (request == nullptr) return;
  const Gathering& gathering = *request->gathering;
  const bool synchronises = job_.seed != 0 && luck(ticket.rank, ticket.operation, kUnbuffered) % 2 == 0;
  const Needs needs = synchronises ? Needs::Everyone : request->needs;
  if (gathering.missingFor(request->member(), needs, request->listedMembers()) < 0) {
    complete(ticket.rank, *request);
  } else {
    heldInCollectives_.emplace(&gathering, ticket);
  }
}

void TimedRun::completed(RequestId request, const Origin& origin) {
  const EngineScope engine;
  beginOperation(origin);
  world_.addCompleted(mpisim_current_rank, request, origin);
}

void TimedRun::cancel(RequestId id) {
  const EngineScope engine;
  const RankId rank = mpisim_current_rank;
  beginOperation({});
  catchUpKeepingAnswer();
  Request& request = world_.request(rank, id);
  if (request.unmatchedReceive()) {
    // A script's promise stands for a match that came before the cancel.
    if (request.deferred) return;
    world_.withdrawReceive(rank, id);
  } else if (request.kind == RequestKind::Send && request.message != kNone &&
             !transits_[request.message].matched) {
    const MessageId message = std::exchange(request.message, kNone);
    transits_[message].cancelled = true;
    if (transits_[message].delivered) world_.withdrawMessage(message);
  } else {
    return;
  }
  request.cancelled = request.complete = true;
  handleMatches();
}

void TimedRun::release(RequestId id) {
  const EngineScope engine;
  const RankId rank = mpisim_current_rank;
  if (tracer_) tracer_.collected(account().clock, world_, rank, id);
  if (world_.request(rank, id).role == ReceiveRole::Service) {
    std::erase_if(serviceMessages_,
                  [&](const auto& entry) { return entry.first == rank && entry.second == id; });
  }
  world_.release(rank, id);
  handleMatches();
}

}  // namespace mpisim
