#include "simcore/rules/causality.hpp"

namespace mpisim {

Causality::Pasts& Causality::edit(RankId rank) {
  if (!active()) ranks_.grow(world_.size());
  return ranks_.edit(rank);
}

Past& Causality::edit(RequestRef which) {
  std::vector<Past>& bySlot = edit(which.rank).bySlot;
  const std::uint32_t slot = World::slotOf(which.id);
  if (slot >= bySlot.size()) bySlot.resize(slot + 1);
  return bySlot[slot];
}

const Past& Causality::pastOf(RequestRef which) const {
  const std::uint32_t slot = World::slotOf(which.id);
  return active() && slot < ranks_[which.rank].bySlot.size() ? ranks_[which.rank].bySlot[slot] : nothing_;
}

void Causality::sent(MessageId id) {
  if (id >= messages_.size()) messages_.grow(id + 1);
  const Message& message = world_.message(id);
  messages_.edit(id) = message.head.ordersRanks ? pastOf(message.source) : Past();
}

void Causality::matched(RequestRef receive, MessageId id) {
  if (receive.id != kProbe) beganToReceive(pastOf(receive), id);
  edit(receive) = pastOfMessage(id);
}

void Causality::beganToReceive(Past receiver, MessageId id) {
  const Message& message = world_.message(id);
  if (message.hasRequest && message.head.mode == SendMode::Synchronous)
    edit({message.source, message.head.request}) = std::move(receiver);
}

void Causality::entered(RankId rank, Gathering& gathering, int member) const {
  gathering.pasts.resize(gathering.members.size());
  gathering.pasts[member] = pastOf(rank);
  if (gathering.full()) gathering.wholePast = Past::unionOf(gathering.pasts);
}

void Causality::collected(RequestRef which) {
  const RequestRecord& request = world_.request(which.rank, which.id);
  const Past shown = std::exchange(edit(which), {});
  Past& past = edit(which.rank).past;
  if (request.kind != RequestKind::Collective) {
    if (!request.is.cancelled) past.learn(shown);
    return;
  }
  const Gathering& gathering = *request.gathering;
  if (gathering.pasts.empty()) return;
  if (request.needs == Needs::Everyone)
    return past.learnAfter(gathering.pasts[request.member()], gathering.wholePast);
  gathering.forEachNeeded(request.member(), request.needs,
                          [&](int member) { past.learn(gathering.pasts[member]); });
}

Causality::Mark Causality::mark() {
  ranks_.forgetChanges();
  messages_.forgetChanges();
  return {ranks_.mark(), messages_.mark()};
}

}  // namespace mpisim
