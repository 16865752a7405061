#include "simcore/rules/world.hpp"

#include "simcore/diagnosis/misuse.hpp"

namespace mpisim {

Completion blankCompletion;  // not const, or it would be zeroed after all

Request& World::open(RankId rank, RequestId id, RequestKind kind, const Origin& origin) {
  RankState& state = ranks_[rank];
  const std::uint32_t slot = slotOf(id);
  if (slot >= state.slots.size()) {
    // Growing gently matters with a million ranks.
    if (slot >= state.slots.capacity()) state.slots.reserve(slot + 1 + slot / 4);
    state.slots.resize(slot + 1);
  }
  Request& opened = state.slots[slot];
  opened.kind = kind;
  opened.complete = opened.cancelled = opened.deferred = opened.cancellable = opened.marked = false;
  opened.timesMissed = 0;
  opened.message = kNone;
  opened.promise = kUndecided;
  opened.role = ReceiveRole::Plain;
  opened.origin = origin;
  opened.operation = id == kProbe ? state.operations : ++state.operations;
  return opened;
}

MessageId World::send(RankId rank, const Send& operation, Bytes data, Ref<Blob> copy, bool withRequest) {
  MessageId id = messages_.size();
  if (freeMessages_.empty()) {
    messages_.emplace_back();
  } else {
    id = freeMessages_.back();
    freeMessages_.pop_back();
  }
  Message& sent = messages_[id];
  sent.head = operation;
  sent.source = rank;
  sent.data = data;
  sent.copy = std::move(copy);
  sent.hold = Hold::None;
  sent.timesMissed = sent.timesProbed = 0;
  sent.hasRequest = withRequest && operation.mode != SendMode::Immediate;
  if (sent.hasRequest) {
    Request& opened = open(rank, operation.request, RequestKind::Send, operation.origin);
    opened.message = id;
    opened.mode = operation.mode;
    opened.envelope = {operation.context, operation.destination, operation.tag};
  } else {
    nextOperation(rank);
  }
  sent.operation = operations(rank);
  return id;
}

void World::join(RankId rank, RequestId id, MessageId message) {
  request(rank, id).message = message;
  matches.push_back({rank, id});
}

void World::deliver(MessageId id) {
  const Message& arrived = messages_[id];
  const RankId rank = arrived.head.destination;
  RankState& state = ranks_[rank];
  const Envelope envelope = arrived.envelope();
  const std::uint32_t position = state.posted.find(envelope);
  if (arrived.hold != Hold::None) ++state.undecided;
  if (position != kNone && state.undecided == 0 && state.posted.at(position) != kProbe) {
    join(rank, state.posted.at(position), id);
    state.posted.removeAt(position);
    return;
  }
  state.unreceived.push(envelope, id);
  if (position == kNone) return;
  const RequestId receive = state.posted.at(position);
  if (tryMatch(rank, receive) && request(rank, receive).deferred) settle(rank);
}

Request& World::prepareReceive(RankId rank, const Receive& operation, RequestKind kind) {
  Request& opened = open(rank, operation.request, kind, operation.origin);
  opened.envelope = {operation.context, operation.source, operation.tag};
  opened.role = operation.role;
  opened.senders = operation.senders;
  return opened;
}

void World::post(RankId rank, RequestId id) {
  RankState& state = ranks_[rank];
  const Request& receive = request(rank, id);
  if (receive.deferred) ++state.undecided;
  if (state.undecided > 0) {
    state.posted.push(receive.envelope, id);
    tryMatch(rank, id);
    return;
  }
  const std::uint32_t position = state.unreceived.find(receive.envelope);
  if (position == kNone) {
    state.posted.push(receive.envelope, id);
    return;
  }
  join(rank, id, state.unreceived.at(position));
  if (receive.kind == RequestKind::Receive) state.unreceived.removeAt(position);
}

void World::addCompleted(RankId rank, RequestId id, const Origin& origin) {
  open(rank, id, RequestKind::Local, origin).complete = true;
}

MessageId World::available(RankId rank, RequestId id, const Envelope& pattern, RankId source) const {
  const RankState& state = ranks_[rank];
  const MessageId oldest = state.unreceived.first(pattern.from(source));
  if (oldest == kNone || messages_[oldest].hold != Hold::None) return kNone;
  return state.posted.first(messages_[oldest].envelope()) == id ? oldest : kNone;
}

[[gnu::noinline]] bool World::tryMatch(RankId rank, RequestId id) {
  RankState& state = ranks_[rank];
  const Request& receive = request(rank, id);
  if (receive.deferred && receive.promise < 0) return false;
  const RankId source = receive.deferred ? receive.promise : receive.envelope.source;
  const MessageId found = available(rank, id, receive.envelope, source);
  if (found == kNone) return false;
  const Envelope envelope = messages_[found].envelope();
  state.posted.removeAt(state.posted.find(envelope));
  if (receive.kind == RequestKind::Receive) state.unreceived.removeAt(state.unreceived.find(envelope));
  if (receive.deferred) --state.undecided;
  join(rank, id, found);
  return true;
}

// One pass is enough, because only older receives can stand in a receive's way.
[[gnu::noinline]] void World::settle(RankId rank) {
  const RankState& state = ranks_[rank];
  if (state.unreceived.empty()) return;
  std::vector<RequestId> waiting;
  state.posted.forEach([&](const MatchQueue::Entry& entry) {
    const Request& receive = request(rank, entry.item);
    if (!receive.deferred || receive.promise >= 0) waiting.push_back(entry.item);
  });
  for (const RequestId id : waiting) tryMatch(rank, id);
}

void World::promise(RankId rank, RequestId id, int source) {
  request(rank, id).promise = source;
  if (tryMatch(rank, id)) settle(rank);
}

void World::setHold(MessageId id, Hold hold) {
  const Hold before = std::exchange(messages_[id].hold, hold);
  if (before == Hold::None) ++ranks_[messages_[id].head.destination].undecided;
  if (hold != Hold::None) return;
  --ranks_[messages_[id].head.destination].undecided;
  settle(messages_[id].head.destination);
}

[[gnu::noinline]] void World::withdrawReceive(RankId rank, RequestId id) {
  RankState& state = ranks_[rank];
  const bool contested = state.undecided > 0;
  state.posted.remove(id);
  if (request(rank, id).deferred) --state.undecided;
  if (contested) settle(rank);
}

void World::withdrawMessage(MessageId id) {
  const RankId rank = messages_[id].head.destination;
  RankState& state = ranks_[rank];
  const bool contested = state.undecided > 0;
  state.unreceived.remove(id);
  if (messages_[id].hold != Hold::None) --state.undecided;
  discard(id);
  if (contested) settle(rank);
}

void World::release(RankId rank, RequestId id) {
  Request& released = request(rank, id);
  if (released.unmatchedReceive()) {
    withdrawReceive(rank, id);
  } else if (released.message != kNone && released.kind == RequestKind::Send) {
    Message& sent = messages_[released.message];
    sent.hasRequest = false;
    if (!sent.copy && !sent.data.empty()) {
      sent.copy = Blob::copyOf(sent.data);
      sent.data = sent.copy->bytes();
    }
  } else if (released.message != kNone && released.kind == RequestKind::Receive) {
    const Message& received = messages_[released.message];
    if (received.hasRequest) request(received.source, received.head.request).message = kNone;
    discard(released.message);
  } else if (released.kind == RequestKind::Collective) {
    released.gathering.reset();
    released.listed.reset();
  }
  released.kind = RequestKind::Free;
}

World::Entered World::enter(RankId rank, const Collective& operation, Ref<Blob> data,
                            std::span<const int> needed) {
  Request& opened = open(rank, operation.request, RequestKind::Collective, operation.origin);
  opened.envelope = {operation.context, operation.member, 0};
  opened.sequence = operation.sequence;
  opened.needs = operation.needs;
  if (operation.needs == Needs::Listed) opened.listed = Blob::copyOf(std::as_bytes(needed));

  const auto entry = gatherings_.try_emplace({operation.context, operation.sequence}).first;
  Ref<Gathering>& gathering = entry->second;
  if (!gathering) {
    gathering = new Gathering(operation);
  } else if (auto mismatch = collectiveMismatch(gathering->opener, operation)) {
    return {nullptr, std::move(mismatch)};
  } else if (willBeCopied_ && gathering->use_count() > 1) {
    gathering = new Gathering(*gathering);
  }
  gathering->add(operation, std::move(data));
  Entered entered{gathering, {}};
  if (gathering->full()) gatherings_.erase(entry);
  return entered;
}

Gathering* World::openGathering(const Request& request) const {
  const auto found = gatherings_.find({request.envelope.context, request.sequence});
  return found == gatherings_.end() ? nullptr : found->second.get();
}

Request* World::requestOf(const Gathering& gathering, int member) {
  Request& found = request(gathering.opener.members.worldRank(member), gathering.requests[member]);
  const bool same = found.kind == RequestKind::Collective && found.sequence == gathering.opener.sequence &&
                    found.envelope.context == gathering.opener.context;
  return same ? &found : nullptr;
}

void World::collect(RankId rank, RequestId id, std::uint32_t position, Answer& answer) {
  Request& done = request(rank, id);
  // Copying is several times as fast as the instruction that compilers pick for zeroing.
  Completion& completion = answer.completions.emplace_back(blankCompletion);
  completion.request = id;
  completion.position = position;
  completion.cancelled = done.cancelled;
  if (done.receives() && done.message != kNone) {
    Message& received = messages_[done.message];
    completion.rankInCommunicator = received.head.rankInCommunicator;
    completion.source = received.source;
    completion.tag = received.head.tag;
    completion.signature = received.head.signature;
    completion.sender = received.head.origin;
    completion.data = received.data;
    answer.blobs.push_back(done.kind == RequestKind::Receive ? std::move(received.copy) : received.copy);
  } else if (done.kind == RequestKind::Collective) {
    completion.contributions = done.gathering->contributions;
    if (done.needs == Needs::Everyone) completion.data = bytesOf(done.gathering->result);
    answer.gatherings.push_back(std::move(done.gathering));
  }
  release(rank, id);
}

}  // namespace mpisim
