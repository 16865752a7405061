#include "simcore/explore/state_fingerprint.hpp"

#include <algorithm>
#include <bit>

#include "simcore/explore/knowledge_fingerprint.hpp"
#include "simcore/explore/merging/behaviour.hpp"

namespace mpisim {
namespace {

const Fingerprint& messageFingerprint(const ExecutionState& state, MessageId id) {
  Fingerprint& print = state.messages[id].print;
  if (print != Fingerprint{}) return print;
  const Message& message = state.world.message(id);
  const Send& head = message.head;
  const Fingerprint data = fingerprintOf(message.payload);
  const auto pair = [](int high, int low) { return std::bit_cast<std::uint64_t>(std::array{high, low}); };
  const std::array words{data.low,
                         data.high,
                         head.context,
                         pair(head.rankInCommunicator - message.source, head.tag),
                         Address{head.origin.site},
                         head.signature.hash,
                         head.signature.basicType};
  return print = Fingerprint::of(std::as_bytes(std::span(words)));
}

}  // namespace

RankId senderOf(const World& world, const RequestRecord& request) {
  return request.kind != RequestKind::Send && request.message != kNone ? world.message(request.message).source
                                                                       : kAnySource;
}

Fingerprint unreceivedFingerprint(const ExecutionState& state, MessageId id) {
  const Message& sent = state.world.message(id);
  const std::uint64_t flags = static_cast<unsigned>(sent.head.mode) | static_cast<unsigned>(sent.hold) << 4U |
                              sent.shown << 7U | state.messages[id].timesMissed << 8U;
  // A digest stays one if a few of its bits are flipped.
  Fingerprint print = messageFingerprint(state, id);
  print.low ^= state.messages[id].poolSite;
  print.high ^= flags << 32U | (sent.hasRequest ? sent.head.request : kNone);
  return print;
}

Fingerprint agreementFingerprint(const Gathering& gathering) {
  const Collective& opener = gathering.opener;
  const Agreement& agreement = opener.agreement;
  const std::array<std::uint64_t, 6> words{opener.context,      opener.sequence,
                                           agreement.call,      static_cast<std::uint64_t>(agreement.root),
                                           agreement.operation, agreement.inPlace};
  return Fingerprint::of(std::as_bytes(std::span(words)));
}

Fingerprint completionFingerprint(const ExecutionState& state, const RequestRecord& request) {
  if (request.kind != RequestKind::Send && request.message != kNone)
    return messageFingerprint(state, request.message);
  if (request.kind == RequestKind::Collective)
    return request.gathering->fingerprintFor(request.member(), request.needs);
  return {request.is.cancelled ? 1U : 0U, 0};
}

std::optional<RequestRef> bufferedSendOf(const World& world, const RequestRecord& receive) {
  if ((receive.kind != RequestKind::Receive && receive.kind != RequestKind::Claim) ||
      receive.message == kNone)
    return std::nullopt;
  const Message& message = world.message(receive.message);
  if (message.head.mode != SendMode::Buffered) return std::nullopt;
  const RequestRecord& send = world.request(message.source, message.head.request);
  if (send.kind != RequestKind::Send || send.operation != message.operation) return std::nullopt;
  return RequestRef{message.source, message.head.request};
}

Fingerprint StateFingerprint::update() {
  changed_.assign(now_.ranks.changes().begin(), now_.ranks.changes().end());
  changed_.insert(changed_.end(), now_.world.changedRanks().begin(), now_.world.changedRanks().end());
  std::sort(changed_.begin(), changed_.end());
  changed_.erase(std::unique(changed_.begin(), changed_.end()), changed_.end());
  for (const RankId rank : changed_) refresh(rank);
  if (now_.world.gatheringsChanged()) sums_.gatherings = ofGatherings();
  now_.ranks.forgetChanges();
  now_.world.forgetChanges();
  byRank_.forgetChanges();

  words_.add(now_.files.fingerprint()).add(now_.fair ? now_.nextTurn : -1).add(now_.crowdedSite);
  if (context_.traits.knowledgeMatters()) words_.add(knowledgeFingerprint(now_, context_.traits));
  for (const Promise& each : now_.promises) words_.add(each.rank, static_cast<int>(each.id));
  for (const Ref<SharedFinding>& each : now_.unreported) words_.add(causeOf(each->finding));
  sums_.outline = sums_.common = words_.take();
  sums_.outline.include(sums_.ranks);
  sums_.outline.include(sums_.gatherings);
  Fingerprint whole = sums_.outline;
  whole.include(sums_.memories);
  return whole;
}

Fingerprint StateFingerprint::ofArrivalOrder() {
  for (RankId rank = 0; rank < now_.world.size(); ++rank) {
    if (now_.ranks[rank].nextThread != 0) words_.add(~rank, static_cast<int>(now_.ranks[rank].nextThread));
    if (now_.world.unreceived(rank).size() < 2) continue;
    now_.world.unreceived(rank).forEach(
        [&](const MatchQueue::Entry& entry) { words_.add(rank, entry.envelope.source); });
  }
  return words_.add(now_.nextTurn).take();
}

void StateFingerprint::refresh(RankId rank) {
  const RankPosition& position = now_.ranks[rank];
  if (position.stepsSinceChoice != 0) now_.ranks.edit(rank).stepsSinceChoice = 0;
  if (!position.at->after) context_.runner.save(rank, *position.at);
  addPosition(rank);
  addRequests(rank);
  RankPrints& prints = byRank_.edit(rank);
  sums_.ranks.exclude(prints.whole);
  sums_.memories.exclude(prints.memory);
  words_.add(prints.own = words_.take()).add(rank);
  if (context_.keepsOutput && position.output) words_.add(position.output->fingerprint);
  addUnreceived(rank);
  sums_.ranks.include(prints.whole = words_.take());
  sums_.memories.include(prints.memory = position.at->state);
}

void StateFingerprint::addPosition(RankId rank) {
  const RankPosition& position = now_.ranks[rank];
  const Waiting& waiting = now_.world.waiting(rank);
  words_.add(fingerprintOf(position.block()))
      .add(waiting.pick, (now_.fair ? position.nextThread << 3U : 0) | position.servedLast << 2U |
                             waiting.polling << 1U | waiting.closed);
  if (const FullPool& pool = position.pool; pool.site != 0)
    words_.add(pool.site).add(pool.pattern.context).add(pool.pattern.tag, static_cast<int>(pool.left));
  for (std::size_t stream = 0; stream < position.printed.size() && context_.settings.reference != nullptr;
       ++stream)
    words_.add((*context_.settings.reference)[rank][stream].size() - position.printed[stream]);
  if (position.block().kind == Block::Kind::Files) {
    const FileUser& user = *position.fileUser;
    words_.add(user.rival, static_cast<int>(user.streak)).add(user.loop.laps()).add(user.loop.isEndless());
  }
}

void StateFingerprint::addRequests(RankId rank) {
  const World& world = now_.world;
  world.forEachRequest(rank, [&](RequestId id, const RequestRecord& each) {
    const int flags = static_cast<int>(each.kind) | each.is.complete << 4U | each.is.picked << 5U |
                      (each.promise == kMatchWins) << 6U | now_.notesOn(rank, id).inFullPool << 7U |
                      now_.notesOn(rank, id).inPool << 24U | now_.notesOn(rank, id).timesMissed << 8U;
    words_.add(flags, static_cast<int>(id)).add(each.origin.site);
    if (each.is.complete) {
      words_.add(completionFingerprint(now_, each)).add(senderOf(world, each));
      if (each.kind == RequestKind::Claim && world.message(each.message).hasRequest)
        words_.add(world.message(each.message).head.request);
    } else if (each.kind == RequestKind::Collective) {
      words_.add(each.envelope.context).add(each.envelope.tag, static_cast<int>(each.needs));
    }
  });
  words_.add(~std::uint64_t{0});
  world.posted(rank).forEach([&](const MatchQueue::Entry& entry) {
    words_.add(entry.envelope.context).add(entry.envelope.source, entry.envelope.tag);
    words_.add(world.request(rank, entry.item).promise, static_cast<int>(entry.item));
  });
}

void StateFingerprint::addUnreceived(RankId rank) {
  listBySender(now_.world, rank, unreceived_);
  for (const MessageId id : unreceived_)
    words_.add(unreceivedFingerprint(now_, id)).add(now_.world.message(id).source);
}

Fingerprint StateFingerprint::ofGatherings() {
  for (const auto& entry : now_.world.openGatherings())
    words_.add(agreementFingerprint(*entry.second)).add(entry.second->fingerprintFor(0, Needs::Everyone));
  return words_.take();
}

}  // namespace mpisim
