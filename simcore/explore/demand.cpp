#include "simcore/explore/demand.hpp"

namespace mpisim {

bool Demand::outstanding(const Promise& promise) const {
  if (promise.givesWay()) return true;
  const RequestRecord& request = world_.request(promise.rank, promise.id);
  return request.kind != RequestKind::Free && request.operation == promise.operation && !request.is.complete;
}

Need Demand::trace(Need need) const {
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

bool Demand::canBeMet(const Need& need, const ChoicePoint& point) const {
  const Need end = trace(need);
  return end.kind == Need::Kind::Buffer || (end.kind == Need::Kind::Choose && end.about != point);
}

Need Demand::needOfRequest(RankId rank, RequestId id) const {
  const RequestRecord& request = world_.request(rank, id);
  const Need buffer{Need::Kind::Buffer, {.rank = rank, .id = id}};
  const Need owner{Need::Kind::Rank, {.rank = rank}};
  if (request.kind == RequestKind::Send) {
    const Hold hold = world_.message(request.message).hold;
    if (hold == Hold::Undecided) return {Need::Kind::Choose, {ChoicePoint::Kind::Hold, rank, id}};
    if (hold == Hold::UntilCancelled) return owner;
    const bool mustMatch = request.mode == SendMode::Synchronous || request.promise == kMatchWins;
    return mustMatch ? needOfMessage(request.message) : buffer;
  }
  if (request.kind == RequestKind::Collective) {
    const Gathering& gathering = *world_.openGathering(request);
    const int missing = gathering.missingFor(request.member(), request.needs);
    return missing < 0 ? buffer
                       : Need{Need::Kind::Rank, {.rank = gathering.opener.members.worldRank(missing)}};
  }
  if (request.promise == kCancelWins) return owner;
  if (!request.is.deferred) return needOfSource(rank, request.envelope, request.role);
  if (request.promise >= 0) return needOfSource(rank, request.envelope.from(request.promise), request.role);
  return {Need::Kind::Choose, {ChoicePoint::Kind::Receive, rank, id}};
}

Need Demand::needOfSource(RankId rank, const Envelope& pattern, ReceiveRole role) const {
  const MessageId waiting = world_.unreceived(rank).first(pattern);
  if (waiting != kNone) return needOfMessage(waiting);
  if (trustsSendRecord() && !context_.sends.mayHave(rank, pattern)) return {};
  return {role == ReceiveRole::ServiceReply ? Need::Kind::Service : Need::Kind::Rank,
          {.rank = pattern.source}};
}

Need Demand::needOfMessage(MessageId id) const {
  const Message& message = world_.message(id);
  if (message.hold != Hold::None)
    return {Need::Kind::Request, {.rank = message.source, .id = message.head.request}};
  const RankId receiver = message.head.destination;
  if (message.stage == Message::Stage::Matched) return Need::ofRank(receiver);
  const RequestId inTheWay = world_.posted(receiver).first(message.envelope());
  return {inTheWay == kNone ? Need::Kind::Rank : Need::Kind::Request, {.rank = receiver, .id = inTheWay}};
}

Need Demand::needOfRank(RankId rank) const {
  const Block& block = now_.ranks[rank].block();
  const Waiting& waiting = world_.waiting(rank);
  const Need choose{Need::Kind::Choose, {ChoicePoint::Kind::Block, rank}};
  const auto request = [&](RequestId id) {
    return world_.request(rank, id).is.complete ? choose
                                                : Need{Need::Kind::Request, {.rank = rank, .id = id}};
  };
  if (block.isFinal()) return {};
  if (block.kind == Block::Kind::Files) {
    if (files_.rivalOf(rank) >= 0) return Need::ofRank(files_.rivalOf(rank));
    return files_.mayGo(rank) ? Need{Need::Kind::Choose, {ChoicePoint::Kind::File, rank}} : Need{};
  }
  if (now_.polling(rank)) return choose;
  if (block.kind == Block::Kind::Probe) return request(kProbe);
  if (block.kind == Block::Kind::Cancel) return cancelIsOpen(rank) ? choose : request(block.requests.front());
  if (block.mode == WaitFor::All) return request(block.requests[waiting.cursor]);
  return waiting.pick >= 0 ? request(block.requests[waiting.pick]) : choose;
}

// A reply comes once one of the rank's service receives has had a message.
Need Demand::needOfService(RankId rank) const {
  if (now_.ranks[rank].block().kind == Block::Kind::Files) return Need::ofRank(rank);
  Need need;
  bool found = false;
  world_.posted(rank).forEach([&](const MatchQueue::Entry& entry) {
    const RequestRecord& request = world_.request(rank, entry.item);
    if (found || request.role != ReceiveRole::Service) return;
    const bool promised = std::any_of(now_.promises.begin(), now_.promises.end(), [&](const Promise& each) {
      return each.rank == rank && each.id == entry.item;
    });
    found = promised || (request.is.deferred && hasReadySource(rank, entry.item, entry.envelope));
    need = found ? Need{Need::Kind::Request, {.rank = rank, .id = entry.item}}
                 : Need{Need::Kind::Choose, {ChoicePoint::Kind::Services, rank}};
  });
  return need;
}

bool Demand::hasReadySource(RankId rank, RequestId id, const Envelope& pattern) const {
  const MessageId oldest = world_.unreceived(rank).first(pattern);
  if (oldest == kNone) return false;
  bool ready = world_.available(rank, id, pattern, world_.message(oldest).source) != kNone;
  if (ready || pattern.source != kAnySource) return ready;
  world_.unreceived(rank).forEach([&](const MatchQueue::Entry& entry) {
    ready = ready || (entry.envelope.matches(pattern) &&
                      world_.available(rank, id, pattern, entry.envelope.source) != kNone);
  });
  return ready;
}

}  // namespace mpisim
