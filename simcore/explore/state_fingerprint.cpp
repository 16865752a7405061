#include "simcore/explore/state_fingerprint.hpp"

#include <algorithm>
#include <bit>

#include "simcore/explore/knowledge_fingerprint.hpp"

namespace mpisim {
namespace {

const Fingerprint& messageFingerprint(const ExecutionState& state, MessageId id) {
  Fingerprint& print = state.messages[id].print;
  if (print != Fingerprint{}) return print;
  const Message& message = state.world.message(id);
  const Send& head = message.head;
  const Payload& payload = message.payload;
  const Fingerprint data =
      payload.isInPlace() ? Fingerprint::of(payload.bytes()) : payload.blob()->fingerprint();
  const auto pair = [](int high, int low) { return std::bit_cast<std::uint64_t>(std::array{high, low}); };
  const std::array words{data.low,
                         data.high,
                         head.context,
                         pair(message.source, head.tag),
                         Address{head.origin.site},
                         head.signature.hash,
                         head.signature.basicType,
                         pair(0, head.rankInCommunicator)};
  return print = Fingerprint::of(std::as_bytes(std::span(words)));
}

}  // namespace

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
  if (now_.world.gatheringsChanged()) gatherings_ = ofGatherings();
  now_.ranks.forgetChanges();
  now_.world.forgetChanges();
  byRank_.forgetChanges();

  words_.add(ranks_).add(gatherings_).add(now_.files.fingerprint()).add(now_.fair ? now_.nextTurn : -1);
  if (context_.traits.knowledgeMatters()) words_.add(knowledgeFingerprint(now_, context_.traits));
  for (const Promise& each : now_.promises) words_.add(each.rank, static_cast<int>(each.id));
  for (const Ref<SharedFinding>& each : now_.unreported) words_.add(causeOf(each->finding));
  return words_.take();
}

void StateFingerprint::refresh(RankId rank) {
  const RankPosition& position = now_.ranks[rank];
  if (position.stepsSinceChoice != 0) now_.ranks.edit(rank).stepsSinceChoice = 0;
  if (!position.at->after) context_.runner.save(rank, *position.at);
  addPosition(rank);
  addRequests(rank);
  addUnreceived(rank);
  Fingerprint& print = byRank_.edit(rank);
  ranks_.exclude(print);
  ranks_.include(print = words_.take());
}

void StateFingerprint::addPosition(RankId rank) {
  const RankPosition& position = now_.ranks[rank];
  words_.add(rank, static_cast<int>(position.block().kind));
  if (context_.settings.reference != nullptr)
    words_.add(position.printed[0] ^ std::rotl(position.printed[1], 32));
  if (context_.keepsOutput && position.output) words_.add(position.output->fingerprint);
  if (position.block().isFinal()) return;
  const Waiting& waiting = now_.world.waiting(rank);
  words_.add(position.at->after->fingerprint)
      .add(waiting.pick, (waiting.polling ? 2 : 0) + (waiting.closed ? 1 : 0));
  if (position.block().kind == Block::Kind::Files) {
    const FileUser& user = *position.fileUser;
    words_.add(user.rival, static_cast<int>(user.streak)).add(user.loop.laps()).add(user.loop.isEndless());
  }
  if (context_.traits.readsClock) words_.add(std::bit_cast<std::uint64_t>(position.ownTime));
}

void StateFingerprint::addRequests(RankId rank) {
  const World& world = now_.world;
  world.forEachRequest(rank, [&](RequestId id, const RequestRecord& each) {
    const int flags = static_cast<int>(each.kind) | each.is.complete << 4U | each.is.picked << 5U |
                      (each.promise == kMatchWins) << 6U | now_.notesOn(rank, id).timesMissed << 8U;
    words_.add(flags, static_cast<int>(id)).add(each.origin.site);
    if (each.is.complete) {
      words_.add(completionFingerprint(now_, each));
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
  for (const MessageId id : unreceived_) {
    const Message& sent = now_.world.message(id);
    const int flags = static_cast<int>(sent.head.mode) | static_cast<int>(sent.hold) << 4U |
                      sent.shown << 7U | now_.messages[id].timesMissed << 8U;
    words_.add(messageFingerprint(now_, id))
        .add(flags, static_cast<int>(sent.hasRequest ? sent.head.request : kNone));
  }
}

Fingerprint StateFingerprint::ofGatherings() {
  for (const auto& [key, gathering] : now_.world.openGatherings()) {
    const Agreement& agreement = gathering->opener.agreement;
    words_.add(key.first).add(key.second).add(gathering->fingerprintFor(0, Needs::Everyone));
    words_.add(agreement.call).add(agreement.root).add(agreement.operation).add(agreement.inPlace);
  }
  return words_.take();
}

}  // namespace mpisim
