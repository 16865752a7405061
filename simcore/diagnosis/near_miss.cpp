#include "simcore/diagnosis/near_miss.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "simcore/diagnosis/misuse.hpp"
#include "simcore/diagnosis/wording.hpp"

namespace mpisim {
namespace {

class NearMiss {
 public:
  NearMiss(const Scene& scene, Finding& finding) : scene_(scene), world_(scene.world), finding_(finding) {}

  void ofReceive(RankId rank, const Envelope& wanted) {
    if (const WildcardMatch* match = scene_.takenFrom(rank, wanted)) {
      const std::string sent = add(placeAt(wanted.source, match->send, "sent a message that fits"));
      note(fmt::format(
          "Rank {} did send a message that fits, at {}, but the MPI_ANY_SOURCE receive at {} took it.",
          wanted.source, sent, add(placeAt(rank, match->receive, "took that message"))));
      finding_.fix =
          "Keep the wildcard away from this message: give each phase its own tag or communicator, or name "
          "the source.";
      return;
    }
    bool found = false;
    world_.unreceived(rank).forEach([&](const MatchQueue::Entry& entry) {
      found = found || compare(world_.message(entry.item), rank, wanted);
    });
    if (!found && !sentElsewhere(rank, wanted)) collectiveTakenForMessage(rank, wanted);
  }

  void ofSend(RankId rank, RequestId id) {
    const Message& message = world_.message(world_.request(rank, id).message);
    const RankId receiver = message.head.destination;
    // A receive that its rank is not waiting for may well be meant for another message.
    for (const Obstacle& obstacle : obstaclesOf(world_, receiver, scene_.statusOf(receiver))) {
      if (obstacle.kind != RequestKind::Receive ||
          world_.request(receiver, obstacle.id).role != ReceiveRole::Plain)
        continue;
      if (compare(message, receiver, obstacle.envelope)) return;
    }
  }

  void ofCollective(RankId rank, const Obstacle& obstacle) {
    const RequestRecord& request = world_.request(rank, obstacle.id);
    const ContextId context = request.envelope.context;
    const int absent = world_.openGathering(request)->opener.members.indexOf(obstacle.peer);
    std::uint64_t begun = request.sequence();
    for (auto entry = world_.openGatherings().lower_bound({context, 0}); entry->first.second < begun;
         ++entry) {
      if (!entry->second->contributions[absent].present) begun = entry->first.second;
    }
    if (begun == request.sequence()) return otherCommunicator(rank, obstacle);

    // Only those that are still open can be seen to be broadcasts too.
    const bool broadcasts =
        begun <= 1 && std::all_of(world_.openGatherings().lower_bound({context, 0}),
                                  world_.openGatherings().upper_bound({context, request.sequence()}),
                                  [](const auto& entry) {
                                    return entry.second->opener.shape == CollectiveShape::Broadcast;
                                  });
    std::string text =
        fmt::format("Rank {} waits on its {} {} on this communicator, while {} has started {}.", rank,
                    ordinal(request.sequence() + 1), broadcasts ? "broadcast" : "collective call",
                    fmt::format(fmt::runtime(request.needs == Needs::Root ? "the root, rank {}," : "rank {}"),
                                obstacle.peer),
                    begun == 0   ? "none"
                    : begun == 1 ? "only one"
                                 : fmt::format("only {}", begun));
    RequestId matched = kNone;
    world_.forEachRequest(rank, [&](RequestId id, const RequestRecord& earlier) {
      if (earlier.kind == RequestKind::Collective && earlier.envelope.context == context &&
          earlier.sequence() + 1 == begun) {
        matched = id;
      }
    });
    if (matched != kNone) {
      const std::string where = add(scene_.placeOfRequest(
          rank, matched,
          fmt::format("its {} call, which has completed but is never waited for", ordinal(begun))));
      text += fmt::format(
          " Collectives match in order, so {} matched the request that rank {} started at {} on {} pass, "
          "and then overwrote or left aside.",
          begun == 1 ? "that one" : "the last of those", rank, where,
          begun == 1 ? "the first" : "an earlier");
      finding_.fix = fmt::format(
          "Start the {} once, before the loop, and keep waiting on that same request until it completes.",
          request.origin.call());
    }
    note(std::move(text));
  }

 private:
  std::string add(Place place) { return addPlaceOnce(finding_, std::move(place)); }

  void note(std::string text) {
    if (std::find(finding_.notes.begin(), finding_.notes.end(), text) != finding_.notes.end()) return;
    finding_.notes.push_back(std::move(text));
  }

  std::string addSend(const Message& message) {
    return add(placeAt(message.source, message.head.origin,
                       fmt::format("sent tag {} to rank {}", message.head.tag, message.head.destination)));
  }

  // True if the two differ in one respect only.
  bool compare(const Message& message, RankId receiver, const Envelope& wanted) {
    if (message.head.mode == SendMode::Immediate || wanted.matches(message.envelope())) return false;
    const Envelope sent = message.envelope();
    if (wanted.matches({sent.context, sent.source, kAnyTag})) {
      note(fmt::format("Rank {} sent tag {} at {}, and rank {}'s receive wants tag {}.", sent.source,
                       sent.tag, addSend(message), receiver, wanted.tag));
      finding_.fix =
          "Use the same tag on both sides, and receive messages in the order in which they are sent.";
    } else if (wanted.matches({wanted.context, sent.source, sent.tag})) {
      note(fmt::format("Rank {} sent its message at {} on another communicator than rank {} receives on.",
                       sent.source, addSend(message), receiver));
      finding_.fix = "Send and receive on the same communicator.";
    } else if (wanted.matches(sent.from(kAnySource))) {
      note(fmt::format(
          "Rank {} has a message from rank {}, sent at {}, but its receive wants one from rank {}.", receiver,
          sent.source, addSend(message), wanted.source));
    } else {
      return false;
    }
    return true;
  }

  bool sentElsewhere(RankId rank, const Envelope& wanted) {
    if (wanted.source == kAnySource) return false;
    for (RankId other = 0; other < world_.size(); ++other) {
      const MessageId id = other == rank ? kNone : world_.unreceived(other).first(wanted);
      if (id == kNone) continue;
      note(fmt::format("Rank {} did send such a message at {}, but to rank {}, not to rank {}.",
                       wanted.source, addSend(world_.message(id)), other, rank));
      return true;
    }
    return false;
  }

  // The first collective that `peer` has entered and `rank` has not, with the peer's place in it.
  std::pair<const Gathering*, Origin> enteredOnlyBy(RankId peer, RankId rank) const {
    for (const auto& entry : world_.openGatherings()) {
      const Gathering& gathering = *entry.second;
      const Group& members = gathering.opener.members;
      const int theirs = peer == kAnySource ? gathering.opener.member : members.indexOf(peer);
      const int ours = members.indexOf(rank);
      if (gathering.opener.shape == CollectiveShape::Finalize || theirs < 0 || ours < 0) continue;
      if (gathering.contributions[theirs].present && !gathering.contributions[ours].present) {
        return {&gathering, gathering.contributions[theirs].origin};
      }
    }
    return {};
  }

  void collectiveTakenForMessage(RankId rank, const Envelope& wanted) {
    const auto [gathering, origin] = enteredOnlyBy(wanted.source, rank);
    if (gathering == nullptr) return;
    const Collective& opener = gathering->opener;
    if (opener.shape != CollectiveShape::Broadcast && opener.shape != CollectiveShape::Scatter) return;
    const RankId peer = wanted.source == kAnySource ? opener.members.worldRank(opener.member) : wanted.source;
    const char* what = opener.shape == CollectiveShape::Broadcast ? "broadcast" : "scatter";
    note(fmt::format(
        "Rank {} began a {} at {}. A {} is received with {}: a point-to-point receive never matches it.",
        peer, what, add(placeAt(peer, origin, "began a collective")), what, origin.call()));
    finding_.fix =
        fmt::format("Call {} on every rank, with the same root, in place of the receive.", origin.call());
  }

  void otherCommunicator(RankId rank, const Obstacle& obstacle) {
    const auto [gathering, origin] = enteredOnlyBy(obstacle.peer, rank);
    if (gathering == nullptr) return;
    note(fmt::format("Rank {} has called {} at {}, but on another communicator.", obstacle.peer,
                     origin.call(), add(placeAt(obstacle.peer, origin, "began a collective"))));
    finding_.fix = "Call collectives in the same order on all ranks, also across different communicators.";
  }

  const Scene& scene_;
  const World& world_;
  Finding& finding_;
};

}  // namespace

void explainNearMisses(const Scene& scene, std::span<const RankId> ranks, Finding& finding) {
  constexpr std::size_t kMostRanks = 64;
  ranks = ranks.first(std::min(ranks.size(), kMostRanks));
  const auto waitsOnWindow = [&](RankId rank) {
    return windowWording(scene.world, rank, firstObstaclesOf(scene, rank).front()).fix != nullptr;
  };
  if (std::ranges::any_of(ranks, waitsOnWindow)) return;
  NearMiss nearMiss(scene, finding);
  const std::size_t notesBefore = finding.notes.size();
  for (const RankId rank : ranks) {
    for (const Obstacle& obstacle : firstObstaclesOf(scene, rank)) {
      if (obstacle.kind == RequestKind::Send) nearMiss.ofSend(rank, obstacle.id);
      if (obstacle.kind == RequestKind::Collective) nearMiss.ofCollective(rank, obstacle);
      if (obstacle.kind == RequestKind::Receive || obstacle.kind == RequestKind::Peek)
        nearMiss.ofReceive(rank, obstacle.envelope);
    }
    if (finding.notes.size() > notesBefore) return;
  }
}

std::string addPlaceOnce(Finding& finding, Place place) {
  std::vector<Place>& places = finding.places;
  auto known = std::ranges::find_if(places, [&](const Place& other) {
    return other.stack.front() == place.stack.front() &&
           std::ranges::binary_search(other.ranks, place.ranks.front());
  });
  if (known == places.end()) known = places.insert(known, std::move(place));
  return fmt::format("{{@{}}}", known - places.begin());
}

}  // namespace mpisim
