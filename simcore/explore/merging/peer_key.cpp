#include "simcore/explore/merging/peer_key.hpp"

#include <algorithm>
#include <tuple>

#include "simcore/explore/knowledge_fingerprint.hpp"
#include "simcore/explore/merging/behaviour.hpp"

namespace mpisim {

bool PeerKey::namesAPeer(const ExecutionState& state, RankId rank) const {
  const World& world = state.world;
  const auto names = [&](RankId source, const Group& senders) {
    return source == kAnySource ? senders.size() != world.size() : peers_.has(source);
  };
  const Block& block = state.ranks[rank].block();
  bool found = block.kind == Block::Kind::Files ||
               (block.kind == Block::Kind::Probe && names(block.pattern.source, block.pattern.senders));
  world.forEachRequest(rank, [&](RequestId id, const RequestRecord& request) {
    if (request.kind == RequestKind::Collective) {
      found = found || request.needs == Needs::Earlier || request.needs == Needs::Listed;
    } else if (request.kind != RequestKind::Send && request.message != kNone) {
      found = found || peers_.has(world.message(request.message).source);
    } else if (request.unmatchedReceive()) {
      found = found || peers_.has(request.promise) ||
              names(request.envelope.source, state.notesOn(rank, id).senders);
    }
  });
  return found;
}

// A message counts as part of the peer at either end.
bool PeerKey::addMessages(const ExecutionState& state, RankId rank) {
  listBySender(state.world, rank, messages_);
  for (const MessageId id : messages_) {
    const Message& message = state.world.message(id);
    const Fingerprint print = unreceivedFingerprint(state, id);
    if (peers_.has(message.source)) {
      if (peers_.has(rank) || message.head.rankInCommunicator != message.source) return false;
      prints_[peers_.positionOf(message.source)].add({print.low + rank, print.high});
    } else if (peers_.has(rank)) {
      prints_[peers_.positionOf(rank)].add({print.low, print.high + 1 + message.source});
    } else {
      others_.add(print).add(rank, message.source);
    }
  }
  return true;
}

bool PeerKey::addGathering(const Gathering& gathering) {
  if (!isBlindToPeers(gathering.opener, peers_)) return false;
  const Fingerprint name = agreementFingerprint(gathering);
  for (RankId rank = 0; rank < peers_.worldSize(); ++rank) {
    if (!gathering.contributions[rank].present) continue;
    const Ref<Blob>& data = gathering.members[rank].data;
    Fingerprint print = data ? data->fingerprint() : Fingerprint{};
    print.include({name.low + gathering.contributions[rank].origin.site, name.high});
    if (peers_.has(rank)) {
      prints_[peers_.positionOf(rank)].add(print);
    } else {
      others_.add(print).add(rank);
    }
  }
  return true;
}

std::optional<Fingerprint> PeerKey::of(const ExecutionState& state, const StateFingerprint& fingerprint) {
  prints_.clear();
  for (const RankId peer : peers_.members()) prints_.push_back(fingerprint.ofOwnAffairs(peer));
  bool blind = state.promises.empty() && !state.fair;
  for (RankId rank = 0; rank < state.world.size() && blind; ++rank) {
    if (!peers_.has(rank)) others_.add(fingerprint.ofOwnAffairs(rank));
    if (const Ref<Printed>& output = state.ranks[rank].output) others_.add(output->fingerprint).add(rank);
    blind = !namesAPeer(state, rank) && addMessages(state, rank);
  }
  for (const auto& entry : state.world.openGatherings()) blind = blind && addGathering(*entry.second);

  order_.assign(peers_.members().begin(), peers_.members().end());
  std::ranges::sort(order_, {}, [&](RankId peer) {
    const Fingerprint& print = prints_[peers_.positionOf(peer)];
    return std::tuple(print.low, print.high, peer);
  });
  for (const RankId peer : order_) others_.add(prints_[peers_.positionOf(peer)]);
  const Fingerprint key = others_.add(fingerprint.ofCommonState()).take();
  return blind ? std::optional(key) : std::nullopt;
}

}  // namespace mpisim
