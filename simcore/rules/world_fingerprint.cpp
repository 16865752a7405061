// What makes two worlds equal: all that can change an answer or a report, and none of their history.
#include "simcore/choice/choice.hpp"
#include "simcore/rules/world.hpp"

namespace mpisim {
namespace {

std::uint64_t packed(int high, int low) {
  return static_cast<std::uint64_t>(high) << 32U | static_cast<std::uint32_t>(low);
}

}  // namespace

Fingerprint Message::fingerprint() const {
  Fingerprint print = copy ? copy->fingerprint() : Fingerprint{};
  print.add(head.context).add(packed(source, head.tag)).add(head.origin.site);
  return print.add(head.signature.hash).add(head.signature.basicType).add(head.rankInCommunicator);
}

Fingerprint World::completionFingerprint(const Request& request) const {
  if (request.receives() && request.message != kNone) return messages_[request.message].fingerprint();
  if (request.kind == RequestKind::Collective && request.complete) {
    return request.gathering->fingerprintFor(request.member(), request.needs, request.listedMembers());
  }
  return Fingerprint{}.add(request.cancelled);
}

Fingerprint World::fingerprint() const {
  Fingerprint print;
  // The order of messages from different senders decides nothing, so each sender has its own chain.
  static std::vector<Fingerprint>& sentBy = *new std::vector<Fingerprint>;
  sentBy.assign(ranks_.size(), {});
  for (RankId rank = 0; rank < size(); ++rank) {
    print.add(packed(-1, rank));
    forEachRequest(rank, [&](RequestId id, const Request& each) {
      const int flags = static_cast<int>(each.kind) | each.complete << 4U | each.marked << 5U |
                        (each.promise == kMatchWins) << 6U | each.timesMissed << 8U;
      print.add(packed(flags, static_cast<int>(id))).add(each.origin.site);
      if (each.complete) {
        print.add(completionFingerprint(each));
      } else if (each.kind == RequestKind::Collective) {
        print.add(each.envelope.context).add(each.sequence).add(static_cast<int>(each.needs));
        if (each.listed) print.add(each.listed->fingerprint());
      }
    });
    posted(rank).forEach([&](const MatchQueue::Entry& entry) {
      const Request& receive = request(rank, entry.item);
      print.add(entry.envelope.context).add(packed(entry.envelope.source, entry.envelope.tag));
      print.add(packed(receive.promise, static_cast<int>(entry.item)));
    });
    unreceived(rank).forEach([&](const MatchQueue::Entry& entry) {
      const Message& sent = messages_[entry.item];
      const int flags =
          static_cast<int>(sent.head.mode) | static_cast<int>(sent.hold) << 4U | sent.timesMissed << 8U;
      sentBy[sent.source].add(sent.fingerprint()).add(packed(flags, rank));
      sentBy[sent.source].add(sent.hasRequest ? sent.head.request : kNone);
    });
  }
  for (const Fingerprint& chain : sentBy) {
    if (chain != Fingerprint{}) print.add(chain);
  }
  for (const auto& [key, gathering] : gatherings_) {
    const Agreement& agreement = gathering->opener.agreement;
    print.add(key.first).add(key.second).add(gathering->fingerprintFor(0, Needs::Everyone, {}));
    print.add(agreement.call).add(agreement.root).add(agreement.operation).add(agreement.inPlace);
  }
  return print;
}

}  // namespace mpisim
