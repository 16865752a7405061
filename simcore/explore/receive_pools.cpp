#include "simcore/explore/receive_pools.hpp"

namespace mpisim {

bool ReceivePools::bufferSendsAround(RankId rank, RequestId id) {
  if (!context_.settings.choosesFreely || now_.world.posted(rank).size() < 2) return false;
  if (bufferSendsTo(rank, id)) return true;
  bool any = false;
  for (RankId sender = 0; sender < now_.world.size(); ++sender) any = bufferSendsOf(sender) || any;
  return any;
}

// While a rank is held in its own sends it cannot take in its choices, and so cannot be seen to forget them.
bool ReceivePools::bufferSendsOf(RankId rank) {
  const World& world = now_.world;
  for (const RequestId id : world.waiting(rank).requests) {
    const RequestRecord& send = world.request(rank, id);
    if (send.kind != RequestKind::Send || send.is.complete || send.message == kNone) continue;
    const Message& message = world.message(send.message);
    const RankId receiver = message.head.destination;
    const RequestId first = world.posted(receiver).first(message.envelope());
    if (first == kNone || first == kProbe) continue;
    if (world.request(receiver, first).is.deferred && bufferSendsTo(receiver, first)) return true;
  }
  return false;
}

// A receive may have been posted only because a send was buffered, so it is no room for that send.
std::vector<RequestId> ReceivePools::poolOf(RankId rank, RequestId id) const {
  const World& world = now_.world;
  const RequestRecord& first = world.request(rank, id);
  const ProgramTraits& traits = context_.traits;
  std::vector<RequestId> pool;
  if (!context_.settings.choosesFreely || world.posted(rank).size() < 2 || first.role != ReceiveRole::Plain ||
      !traits.cancelledSites.empty() || traits.crowdedSites.contains(first.origin.site)) {
    return pool;
  }
  bool mayGrow = true;
  world.unreceived(rank).forEach(
      [&](const MatchQueue::Entry& entry) { mayGrow = mayGrow && now_.messages[entry.item].poolSite == 0; });
  world.posted(rank).forEach([&](const MatchQueue::Entry& entry) {
    const RequestRecord& receive = world.request(rank, entry.item);
    if (entry.item != kProbe && entry.envelope == first.envelope && receive.promise == kUndecided &&
        receive.origin.site == first.origin.site && (mayGrow || now_.notesOn(rank, entry.item).inPool))
      pool.push_back(entry.item);
  });
  if (pool.size() < 2) pool.clear();
  return pool;
}

std::vector<MessageId> ReceivePools::messagesFor(RankId rank, RequestId id) const {
  std::vector<MessageId> messages;
  now_.world.unreceived(rank).forEach([&](const MatchQueue::Entry& entry) {
    if (entry.envelope.matches(now_.world.request(rank, id).envelope)) messages.push_back(entry.item);
  });
  return messages;
}

// Only with one message from each sender can they be shared out in every way.
void ReceivePools::noteIfFull(RankId rank, RequestId id) {
  const World& world = now_.world;
  const RequestRecord& first = world.request(rank, id);
  const std::size_t room = poolOf(rank, id).size();
  if (room != world.posted(rank).size() || now_.ranks[rank].pool.left > 0 ||
      context_.traits.overtakenSites.contains(first.origin.site)) {
    return;
  }
  const std::vector<MessageId> messages = messagesFor(rank, id);
  std::set<RankId> senders;
  for (const MessageId each : messages) senders.insert(world.message(each).source);
  if (messages.size() != room || senders.size() != room) return;
  for (RankId other = 0; other < world.size(); ++other) {
    if (!now_.ranks[rank].pool.isOverFor(now_.causality.pastOf(other))) return;
  }
  context_.traits.fillsPools = true;
  now_.ranks.edit(rank).pool = {first.origin.site, first.envelope, static_cast<std::uint32_t>(room)};
  world.posted(rank).forEach(
      [&](const MatchQueue::Entry& entry) { now_.editNotesOn(rank, entry.item).inFullPool = true; });
}

bool ReceivePools::bufferSendsTo(RankId rank, RequestId id) {
  const World& world = now_.world;
  const std::vector<RequestId> pool = poolOf(rank, id);
  if (pool.empty()) return false;
  std::vector<MessageId> messages = messagesFor(rank, id);
  if (messages.size() > pool.size()) return false;
  std::erase_if(messages, [&](MessageId each) {
    const Message& message = world.message(each);
    return !message.hasRequest || message.head.mode != SendMode::Standard ||
           world.isComplete(message.source, message.head.request);
  });
  if (messages.empty()) return false;
  for (const RequestId each : pool) now_.editNotesOn(rank, each).inPool = true;
  for (const MessageId each : messages) {
    now_.editMessageNotes(each).poolSite = world.request(rank, id).origin.site;
    scheduler_.completeEarly({world.message(each).source, world.message(each).head.request});
  }
  return true;
}

void ReceivePools::verify(RankId rank) {
  const World& world = now_.world;
  if (!context_.settings.choosesFreely) return;
  world.unreceived(rank).forEach([&](const MatchQueue::Entry& message) {
    if (now_.messages[message.item].poolSite == 0) return;
    bool hasRoom = false;
    world.posted(rank).forEach([&](const MatchQueue::Entry& entry) {
      const int promise = world.request(rank, entry.item).promise;
      hasRoom = hasRoom || (entry.item != kProbe && message.envelope.matches(entry.envelope) &&
                            promise == kUndecided && now_.notesOn(rank, entry.item).inPool);
    });
    if (!hasRoom) now_.crowdedSite = now_.messages[message.item].poolSite;
  });
}

}  // namespace mpisim
