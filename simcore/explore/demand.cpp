// Follows what a request cannot complete without. Each link is necessary in every execution in which it
// completes, so acting on the end of the chain loses none of them.
#include "simcore/explore/executor.hpp"

namespace mpisim {

bool Executor::outstanding(const Promise& promise) const {
  const Request& request = now.world.request(promise.rank, promise.id);
  return request.kind != RequestKind::Free && request.operation == promise.operation && !request.complete;
}

Executor::Need Executor::trace(Need need) const {
  // Brent's way of noticing a circle.
  Need landmark = need;
  for (std::uint64_t links = 1;; ++links) {
    switch (need.kind) {
      case Need::Kind::Request:
        need = needOfRequest(need.about.rank, need.about.id);
        break;
      case Need::Kind::Rank:
        need = needOfRank(need.about.rank);
        break;
      case Need::Kind::Service:
        need = needOfService(need.about.rank);
        break;
      default:
        return need;
    }
    if (need == landmark) return {};
    if ((links & (links - 1)) == 0) landmark = need;
  }
}

bool Executor::canBeKept(const Need& need, const ChoicePoint& point) const {
  const Need end = trace(need);
  return end.kind == Need::Kind::Buffer || (end.kind == Need::Kind::Choose && end.about != point);
}

Executor::Need Executor::needOfRequest(RankId rank, RequestId id) const {
  const Request& request = now.world.request(rank, id);
  const Need buffer{Need::Kind::Buffer, {.rank = rank, .id = id}};
  const Need owner{Need::Kind::Rank, {.rank = rank}};
  if (request.kind == RequestKind::Send) {
    const Hold hold = now.world.message(request.message).hold;
    if (hold == Hold::Undecided) return {Need::Kind::Choose, {ChoicePoint::Kind::Hold, rank, id}};
    if (hold == Hold::UntilCancelled) return owner;
    const bool mustMatch = request.mode == SendMode::Synchronous || request.promise == kMatchWins;
    return mustMatch ? needOfMessage(request.message) : buffer;
  }
  if (request.kind == RequestKind::Collective) {
    const Gathering& gathering = *now.world.openGathering(request);
    const int missing = gathering.missingFor(request.member(), request.needs, request.listedMembers());
    return missing < 0 ? buffer
                       : Need{Need::Kind::Rank, {.rank = gathering.opener.members.worldRank(missing)}};
  }
  if (request.promise == kCancelWins) return owner;
  if (!request.deferred) return needOfSource(rank, request.envelope, request.role);
  if (request.promise >= 0) return needOfSource(rank, request.envelope.from(request.promise), request.role);
  return {Need::Kind::Choose, {ChoicePoint::Kind::Receive, rank, id}};
}

Executor::Need Executor::needOfSource(RankId rank, const Envelope& pattern, ReceiveRole role) const {
  const MessageId waiting = now.world.unreceived(rank).first(pattern);
  if (waiting != kNone) return needOfMessage(waiting);
  // A cancel makes promises of its own, about which the record proves nothing.
  if (settings.trustsSendRecord && lore.cancelledSites.empty() && !sends.mayHave(rank, pattern)) return {};
  return {role == ReceiveRole::ServiceReply ? Need::Kind::Service : Need::Kind::Rank,
          {.rank = pattern.source}};
}

Executor::Need Executor::needOfMessage(MessageId id) const {
  const Message& message = now.world.message(id);
  if (message.hold != Hold::None)
    return {Need::Kind::Request, {.rank = message.source, .id = message.head.request}};
  const RankId receiver = message.head.destination;
  const RequestId inTheWay = now.world.posted(receiver).first(message.envelope());
  return {inTheWay == kNone ? Need::Kind::Rank : Need::Kind::Request, {.rank = receiver, .id = inTheWay}};
}

Executor::Need Executor::needOfRank(RankId rank) const {
  const RankPosition& position = now.ranks[rank];
  const Block& block = position.block();
  const Need choose{Need::Kind::Choose, {ChoicePoint::Kind::Block, rank}};
  const auto request = [&](RequestId id) {
    return now.world.request(rank, id).complete ? choose
                                                : Need{Need::Kind::Request, {.rank = rank, .id = id}};
  };
  if (block.isFinal()) return {};
  if (position.polling()) return choose;
  if (block.kind == Block::Kind::Probe) return request(kProbe);
  if (block.kind == Block::Kind::Cancel) return cancelIsOpen(rank) ? choose : request(block.requests.front());
  if (block.mode == WaitFor::All) return request(block.requests[position.cursor]);
  return position.pick >= 0 ? request(block.requests[position.pick]) : choose;
}

// A reply comes once one of the rank's service receives has had a message.
Executor::Need Executor::needOfService(RankId rank) const {
  Need need;
  bool found = false;
  now.world.posted(rank).forEach([&](const MatchQueue::Entry& entry) {
    const Request& request = now.world.request(rank, entry.item);
    if (found || request.role != ReceiveRole::Service) return;
    const bool promised = std::any_of(now.promises.begin(), now.promises.end(), [&](const Promise& each) {
      return each.rank == rank && each.id == entry.item;
    });
    found = promised || (request.deferred && hasReadySource(rank, entry.item, entry.envelope));
    need = found ? Need{Need::Kind::Request, {.rank = rank, .id = entry.item}}
                 : Need{Need::Kind::Choose, {ChoicePoint::Kind::Services, rank}};
  });
  return need;
}

}  // namespace mpisim
