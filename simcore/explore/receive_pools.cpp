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
    RequestId pool = kNone;
    world.posted(receiver).forEach([&](const MatchQueue::Entry& entry) {
      if (pool == kNone && entry.item != kProbe && message.envelope().matches(entry.envelope))
        pool = entry.item;
    });
    if (pool != kNone && world.request(receiver, pool).is.deferred && bufferSendsTo(receiver, pool))
      return true;
  }
  return false;
}

bool ReceivePools::bufferSendsTo(RankId rank, RequestId id) {
  const World& world = now_.world;
  const RequestRecord& first = world.request(rank, id);
  const ProgramTraits& traits = context_.traits;
  if (first.role != ReceiveRole::Plain || !traits.cancelledSites.empty() ||
      traits.crowdedSites.contains(first.origin.site)) {
    return false;
  }
  std::size_t room = 0;
  world.posted(rank).forEach([&](const MatchQueue::Entry& entry) {
    const RequestRecord& receive = world.request(rank, entry.item);
    room += entry.item != kProbe && entry.envelope == first.envelope && receive.promise == kUndecided &&
                    receive.origin.site == first.origin.site
                ? 1
                : 0;
  });
  std::vector<MessageId> messages;
  world.unreceived(rank).forEach([&](const MatchQueue::Entry& entry) {
    if (entry.envelope.matches(first.envelope)) messages.push_back(entry.item);
  });
  if (room < 2 || messages.size() > room) return false;
  std::erase_if(messages, [&](MessageId each) {
    const Message& message = world.message(each);
    return !message.hasRequest || message.head.mode != SendMode::Standard ||
           world.isComplete(message.source, message.head.request);
  });
  for (const MessageId each : messages) {
    now_.editMessageNotes(each).poolSite = first.origin.site;
    scheduler_.completeEarly({world.message(each).source, world.message(each).head.request});
  }
  return !messages.empty();
}

void ReceivePools::verify(RankId rank) {
  const World& world = now_.world;
  if (!context_.settings.choosesFreely) return;
  world.unreceived(rank).forEach([&](const MatchQueue::Entry& message) {
    if (now_.messages[message.item].poolSite == 0) return;
    bool hasRoom = false;
    world.posted(rank).forEach([&](const MatchQueue::Entry& entry) {
      const int promise = world.request(rank, entry.item).promise;
      hasRoom = hasRoom ||
                (entry.item != kProbe && entry.envelope.matches(message.envelope) && promise == kUndecided);
    });
    if (!hasRoom) now_.crowdedSite = now_.messages[message.item].poolSite;
  });
}

}  // namespace mpisim
