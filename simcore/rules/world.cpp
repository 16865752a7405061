#include "simcore/rules/world.hpp"

namespace mpisim {
namespace {

// Growing gently matters with a million ranks.
[[gnu::noinline]] void addSlots(std::vector<RequestRecord>& slots, std::uint32_t last) {
  if (last >= slots.capacity()) slots.reserve(last + 1 + last / 4);
  slots.resize(last + 1);
}

}  // namespace

RequestRecord& World::open(Endpoint& endpoint, RequestId id, RequestKind kind, const Origin& origin) {
  const std::uint32_t slot = slotOf(id);
  if (seldom(slot >= endpoint.slots.size())) addSlots(endpoint.slots, slot);
  RequestRecord& opened = endpoint.slots[slot];
  opened.kind = kind;
  opened.is = {};
  opened.role = ReceiveRole::Plain;
  opened.message = kNone;
  opened.promise = kUndecided;
  opened.origin = origin;
  opened.operation = id == kProbe ? endpoint.operations : ++endpoint.operations;
  return opened;
}

MessageId World::send(RankId rank, const Send& operation, bool withRequest) {
  MessageId id = firstFree_;
  if (id != kNone) {
    firstFree_ = messages_[id].nextFree;
    if (firstFree_ != kNone) prefetchObject(messages_[firstFree_]);
  } else if (seldom((id = used_++) == messages_.size())) {
    messages_.grow(used_);
  }
  Endpoint& endpoint = endpoints_.edit(rank);
  Message& sent = messages_.edit(id);
  sent.head = operation;
  sent.source = rank;
  sent.stage = Message::Stage::Travelling;
  sent.hold = Hold::None;
  sent.shown = false;
  sent.hasRequest = withRequest && operation.mode != SendMode::Immediate;
  if (sent.hasRequest) {
    RequestRecord& opened = open(endpoint, operation.request, RequestKind::Send, operation.origin);
    opened.message = id;
    opened.mode = operation.mode;
    opened.envelope = {operation.context, operation.destination, operation.tag};
  } else {
    ++endpoint.operations;
  }
  sent.operation = endpoint.operations;
  return id;
}

void World::join(RequestRecord& receive, MessageId message) {
  receive.message = message;
  if (receive.kind == RequestKind::Receive) messages_.edit(message).stage = Message::Stage::Matched;
}

RequestId World::deliver(MessageId id) {
  Message& arrived = messages_.edit(id);
  arrived.stage = Message::Stage::Unreceived;
  const RankId rank = arrived.head.destination;
  Endpoint& endpoint = endpoints_.edit(rank);
  const Envelope envelope = arrived.envelope();
  const std::uint32_t position = endpoint.posted.find(envelope);
  if (arrived.hold != Hold::None) ++endpoint.undecided;
  const RequestId receive = position == kNone ? kNone : endpoint.posted.at(position);
  if (receive != kNone && receive != kProbe && endpoint.undecided == 0) {
    join(endpoint.slots[slotOf(receive)], id);
    endpoint.posted.removeAt(position);
    return receive;
  }
  endpoint.unreceived.push(envelope, id);
  if (receive != kNone && tryMatch(rank, receive) && request(rank, receive).is.deferred) settle(rank);
  return kNone;
}

RequestRecord& World::prepareReceive(RankId rank, RequestId id, const Receive& operation, RequestKind kind) {
  RequestRecord& opened = open(endpoints_.edit(rank), id, kind, operation.origin);
  opened.envelope = {operation.context, operation.source, operation.tag};
  opened.role = operation.role;
  return opened;
}

MessageId World::post(RankId rank, RequestId id) {
  Endpoint& endpoint = endpoints_.edit(rank);
  RequestRecord& receive = endpoint.slots[slotOf(id)];
  if (receive.is.deferred) ++endpoint.undecided;
  const std::uint32_t position = endpoint.undecided > 0 ? kNone : endpoint.unreceived.find(receive.envelope);
  if (position == kNone) {
    endpoint.posted.push(receive.envelope, id);
    if (endpoint.undecided > 0) tryMatch(rank, id);
    return kNone;
  }
  const MessageId found = endpoint.unreceived.at(position);
  join(receive, found);
  if (receive.kind == RequestKind::Receive) endpoint.unreceived.removeAt(position);
  return found;
}

void World::addCompleted(RankId rank, RequestId id, const Origin& origin) {
  open(endpoints_.edit(rank), id, RequestKind::Local, origin).is.complete = true;
}

MessageId World::available(RankId rank, RequestId id, const Envelope& pattern, RankId source) const {
  const Endpoint& endpoint = endpoints_[rank];
  const MessageId oldest = endpoint.unreceived.first(pattern.from(source));
  if (oldest == kNone || messages_[oldest].hold != Hold::None) return kNone;
  return endpoint.posted.first(messages_[oldest].envelope()) == id ? oldest : kNone;
}

[[gnu::noinline]] bool World::tryMatch(RankId rank, RequestId id) {
  const RequestRecord& receive = request(rank, id);
  if (receive.is.deferred && receive.promise < 0) return false;
  const RankId source = receive.is.deferred ? receive.promise : receive.envelope.source;
  const MessageId found = available(rank, id, receive.envelope, source);
  if (found == kNone) return false;
  Endpoint& endpoint = endpoints_.edit(rank);
  const Envelope envelope = messages_[found].envelope();
  endpoint.posted.removeAt(endpoint.posted.find(envelope));
  if (receive.kind == RequestKind::Receive) endpoint.unreceived.removeAt(endpoint.unreceived.find(envelope));
  if (receive.is.deferred) --endpoint.undecided;
  join(endpoint.slots[slotOf(id)], found);
  matches.push_back({rank, id});
  return true;
}

// One pass is enough, because only older receives can stand in a receive's way.
[[gnu::noinline]] void World::settle(RankId rank) {
  if (unreceived(rank).empty() || posted(rank).empty()) return;
  std::vector<RequestId> waiting;
  posted(rank).forEach([&](const MatchQueue::Entry& entry) {
    const RequestRecord& receive = request(rank, entry.item);
    if (!receive.is.deferred || receive.promise >= 0) waiting.push_back(entry.item);
  });
  for (const RequestId id : waiting) tryMatch(rank, id);
}

void World::promise(RankId rank, RequestId id, int source) {
  editRequest(rank, id).promise = source;
  if (tryMatch(rank, id)) settle(rank);
}

void World::setHold(MessageId id, Hold hold) {
  const RankId rank = messages_[id].head.destination;
  Endpoint& endpoint = endpoints_.edit(rank);
  if (std::exchange(messages_.edit(id).hold, hold) == Hold::None) ++endpoint.undecided;
  if (hold != Hold::None) return;
  --endpoint.undecided;
  settle(rank);
}

[[gnu::noinline]] void World::claimProbed(RankId rank, RequestId id) {
  std::vector<RequestRecord>& slots = endpoints_.edit(rank).slots;
  if (slotOf(id) >= slots.size()) addSlots(slots, slotOf(id));
  RequestRecord& claim = slots[slotOf(id)] = std::exchange(slots[slotOf(kProbe)], RequestRecord());
  claim.kind = RequestKind::Claim;
}

bool World::isUnmatched(RankId rank, RequestId id) const {
  const RequestRecord& record = request(rank, id);
  if (record.kind != RequestKind::Send) return record.unmatchedReceive();
  return record.message != kNone && messages_[record.message].stage != Message::Stage::Matched;
}

[[gnu::noinline]] void World::withdraw(RankId rank, RequestId id) {
  RequestRecord& record = editRequest(rank, id);
  const RankId receiver = record.receives() ? rank : record.envelope.source;
  Endpoint& endpoint = endpoints_.edit(receiver);
  const bool contested = endpoint.undecided > 0;
  if (record.receives()) {
    endpoint.posted.remove(id);
    if (record.is.deferred) --endpoint.undecided;
  } else if (const MessageId sent = std::exchange(record.message, kNone);
             messages_[sent].stage == Message::Stage::Travelling) {
    messages_.edit(sent).stage = Message::Stage::CancelledOnTheWay;
  } else {
    endpoint.unreceived.remove(sent);
    if (messages_[sent].hold != Hold::None) --endpoint.undecided;
    discard(sent);
  }
  if (contested) settle(receiver);
}

void World::detach(MessageId id) {
  Message& sent = editMessage(id);
  if (!std::exchange(sent.hasRequest, false)) return;
  editRequest(sent.source, sent.head.request).message = kNone;
}

void World::discard(MessageId id) {
  Message& gone = messages_.edit(id);
  gone.payload.clear();
  gone.nextFree = std::exchange(firstFree_, id);
}

// One buffer is often sent to several neighbours, whose pending messages can all use one copy.
[[gnu::noinline]] void World::keepLentData(RankId rank, RequestId id, MessageId message) {
  constexpr std::size_t kReach = 32;
  Payload& kept = messages_.edit(message).payload;
  const std::byte* origin = kept.bytes().data();
  kept.keep();
  const std::vector<RequestRecord>& slots = endpoints_[rank].slots;
  const std::size_t slot = slotOf(id);
  for (std::size_t near = slot - std::min(slot, kReach); near < std::min(slot + kReach, slots.size());
       ++near) {
    if (slots[near].kind != RequestKind::Send || slots[near].message == kNone) continue;
    messages_.edit(slots[near].message).payload.keepLike(kept, origin);
  }
}

void World::release(RankId rank, RequestId id) {
  RequestRecord& released = editRequest(rank, id);
  const MessageId message = released.message;
  if (message == kNone) {
    if (released.unmatchedReceive()) withdraw(rank, id);
    released.gathering.reset();
  } else if (released.kind == RequestKind::Send) {
    detach(message);
    if (messages_[message].payload.isLent()) keepLentData(rank, id, message);
  } else if (released.kind != RequestKind::Peek) {
    detach(message);
    discard(message);
  }
  released.kind = RequestKind::Free;
}

const Collective* World::enter(RankId rank, const Collective& operation, Ref<Blob> data,
                               std::span<const int> needed, Ref<Gathering>& gathering) {
  RequestRecord& opened =
      open(endpoints_.edit(rank), operation.request, RequestKind::Collective, operation.origin);
  opened.envelope = {operation.context, operation.member, static_cast<int>(operation.sequence)};
  opened.needs = operation.needs;

  Gatherings& all = gatherings_.edit(0);
  const auto entry = all.try_emplace({operation.context, opened.sequence()}).first;
  Ref<Gathering>& open = entry->second;
  if (!open) {
    open = new Gathering(operation);
  } else if (!open->opener.agreesWith(operation) || open->rootDeclines(operation)) {
    return &open->opener;
  } else if (rewinds_ && open->use_count() > 1) {
    open = new Gathering(*open);
  }
  open->add(operation, std::move(data), operation.needs == Needs::Listed ? needed : std::span<const int>(),
            combine_);
  gathering = open;
  // A world that rewinds copies a gathering that something else refers to.
  if (!rewinds_) opened.gathering = open;
  if (gathering->full()) all.erase(entry);
  return nullptr;
}

Gathering* World::openGathering(const RequestRecord& request) const {
  const auto found = openGatherings().find({request.envelope.context, request.sequence()});
  return found == openGatherings().end() ? nullptr : found->second.get();
}

void World::rewind(const Mark& mark) {
  endpoints_.rewind(mark.endpoints);
  messages_.rewind(mark.messages);
  gatherings_.rewind(mark.gatherings);
  firstFree_ = mark.firstFree;
  used_ = mark.used;
}

void World::forgetChanges() {
  endpoints_.forgetChanges();
  messages_.forgetChanges();
  gatherings_.forgetChanges();
}

}  // namespace mpisim
