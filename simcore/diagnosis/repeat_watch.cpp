#include "simcore/diagnosis/repeat_watch.hpp"

#include "simcore/diagnosis/standstill.hpp"

namespace mpisim {
namespace {

constexpr std::uint64_t kWorkPerByteRead = 32;
constexpr std::int64_t kBytesForAnyRank = 8192;  // what it costs to look at one at all
constexpr std::int64_t kBytesForAnyItem = 256;
constexpr std::int64_t kLeastComparisons = 4;  // that make a landmark useful
constexpr RankId kRanksFollowed = 4;

std::int64_t costOf(const Scene& scene, RankId rank) {
  return kBytesForAnyRank + static_cast<std::int64_t>(scene.host.stateSize(rank));
}

Fingerprint contentOf(const Message& message) {
  return Fingerprint::of(message.payload.bytes())
      .add(message.head.context)
      .add(message.source)
      .add(message.head.tag)
      .add(message.head.destination)
      .add(static_cast<unsigned>(message.stage));
}

bool endsByItself(const World& world, const RequestRecord& request) {
  if (request.is.complete) return false;
  if (request.kind == RequestKind::Collective) return !request.is.held && world.missingFor(request) < 0;
  return request.receives() && request.message != kNone;
}

}  // namespace

std::optional<Finding> RepeatWatch::look(const Scene& scene, const Moment& moment) {
  if (!isOpen()) {
    open(moment.work);
    // Scrubbing the stacks of many ranks costs too much to do it in vain.
    if (bytesLeft_ / kLeastComparisons < kBytesForAnyRank * scene.world.size()) {
      close();
      return std::nullopt;
    }
  }
  if (moment.work < readyAt_) return std::nullopt;
  if (!landmark_) {
    setLandmark(scene, moment);
    return std::nullopt;
  }
  const bool confirming = landmark_->hasRepeated;
  for (RankId rank = 0; confirming && rank < std::min(kRanksFollowed, scene.world.size()); ++rank)
    noteStop(scene, rank);
  if (!isAtLandmark(scene, moment)) {
    if (moment.work < closesAt_ && bytesLeft_ > 0) return std::nullopt;
    landmark_.reset();
  } else if (!confirming) {
    landmark_->hasRepeated = true;
  } else if (moment.work < readyAt_ + (closesAt_ - readyAt_) / 8 && bytesLeft_ > bytesToKeep_) {
    // A few more rounds show more of the loop's lines.
    return std::nullopt;
  } else {
    std::optional<Finding> found = finding(scene);
    landmark_.reset();
    close();
    return found;
  }
  close();
  return std::nullopt;
}

void RepeatWatch::open(std::uint64_t work) {
  opensAt_ = work;
  readyAt_ = work + work / share_ / 4;
  closesAt_ = work + work / share_;
  bytesLeft_ = static_cast<std::int64_t>(work / kWorkPerByteRead);
  bytesToKeep_ = bytesLeft_ / 4 * 3;
  stops_.clear();
}

void RepeatWatch::close() {
  opensAt_ *= 2;
  closesAt_ = 0;
}

void RepeatWatch::setLandmark(const Scene& scene, const Moment& moment) {
  std::int64_t affordable = bytesLeft_ / kLeastComparisons;
  for (RankId rank = 0; rank < scene.world.size(); ++rank) {
    if ((affordable -= costOf(scene, rank)) < 0) return close();
  }
  landmark_ = {.moment = moment, .traffic = trafficOf(scene.world)};
  for (RankId rank = 0; rank < scene.world.size(); ++rank)
    landmark_->ranks.push_back({memoryOf(scene, rank), scene.world.operations(rank)});
}

bool RepeatWatch::isAtLandmark(const Scene& scene, const Moment& moment) {
  Landmark& mark = *landmark_;
  if (moment.outside != mark.moment.outside || (mark.hasRepeated && moment.now <= mark.moment.dueUntil))
    return false;
  const int ranks = scene.world.size();
  for (int count = 0; count < ranks; ++count, mark.witness = (mark.witness + 1) % ranks) {
    if (memoryOf(scene, mark.witness) != mark.ranks[mark.witness].memory) return false;
  }
  const Traffic traffic = trafficOf(scene.world);
  const auto wasUnderway = [&](std::uint64_t link) {
    return std::ranges::binary_search(mark.traffic.underway, link);
  };
  return traffic.print == mark.traffic.print && std::ranges::none_of(traffic.underway, wasUnderway);
}

Fingerprint RepeatWatch::memoryOf(const Scene& scene, RankId rank) {
  if (scene.statusOf(rank).ended) return {};
  scene.load(rank);
  bytesLeft_ -= costOf(scene, rank);
  return scene.host.printWithoutTallies(rank);
}

RepeatWatch::Traffic RepeatWatch::trafficOf(const World& world) {
  Traffic traffic;
  const auto add = [&](const Message& message) {
    bytesLeft_ -= kBytesForAnyItem + static_cast<std::int64_t>(message.payload.size());
    traffic.print.add(contentOf(message));
  };
  std::vector<const Message*> unmatched;
  world.forEachMessage([&](const Message& message) {
    if (message.stage != Message::Stage::Matched) unmatched.push_back(&message);
  });
  std::ranges::sort(unmatched, {}, &Message::link);
  for (const Message* message : unmatched) {
    add(*message);
    if (message->stage == Message::Stage::Travelling) traffic.underway.push_back(message->link());
  }
  for (RankId rank = 0; rank < world.size(); ++rank) {
    world.forEachRequest(rank, [&](RequestId id, const RequestRecord& request) {
      traffic.print.add(Message::linkOf(rank, id))
          .add(static_cast<unsigned>(request.kind))
          .add(request.is.complete);
      if (request.kind == RequestKind::Collective) {
        traffic.print.add(world.gatheringOf(request).fingerprintFor(0, Needs::Everyone));
      } else if (request.kind != RequestKind::Send && request.message != kNone) {
        add(world.message(request.message));
      }
      if (endsByItself(world, request)) traffic.underway.push_back(Message::linkOf(rank, request.operation));
    });
  }
  for (const auto& [key, gathering] : world.openGatherings()) {
    bytesLeft_ -= kBytesForAnyItem;
    traffic.print.add(key.first).add(gathering->arrived).add(gathering->fingerprintFor(0, Needs::Everyone));
  }
  std::ranges::sort(traffic.underway);
  return traffic;
}

// A rank that waits in one call all the while may still serve accesses to its window.
bool RepeatWatch::goesRound(const Scene& scene, RankId rank) const {
  const std::uint32_t before = landmark_->ranks[rank].operations;
  const RankStatus status = scene.statusOf(rank);
  if (status.ended || scene.world.operations(rank) == before) return false;
  // Counts wrap round.
  const auto isNew = [&](RequestId id) {
    return static_cast<std::int32_t>(scene.world.request(rank, id).operation - before) > 0;
  };
  return status.polling || status.requests.empty() || std::ranges::any_of(status.requests, isNew);
}

void RepeatWatch::noteStop(const Scene& scene, RankId rank) {
  if (!goesRound(scene, rank)) return;
  const RankStatus status = scene.statusOf(rank);
  const auto [stop, isNew] = stops_.try_emplace(status.origin.site);
  Place& place = stop->second;
  if (isNew) {
    place = placeOfRank(scene, rank, status);
    place.call = place.call.substr(0, place.call.find('('));
    place.label = "comes back here, with nothing changed";
  }
  const auto at = std::ranges::lower_bound(place.ranks, rank);
  if (at == place.ranks.end() || *at != rank) place.ranks.insert(at, rank);
}

std::optional<Finding> RepeatWatch::finding(const Scene& scene) {
  for (RankId rank = 0; rank < scene.world.size(); ++rank) noteStop(scene, rank);
  if (stops_.empty()) return std::nullopt;
  Finding finding{FindingKind::Deadlock,
                  "endless-exchange",
                  "the ranks go round the same steps for ever",
                  {},
                  {"Every rank's memory and every pending message came back to an earlier state, although "
                   "each rank had its turn."},
                  "Check the condition that should end this loop, and which rank is meant to make it true."};
  if (stops_.size() > 1) stops_.erase(0);
  for (auto& [site, place] : stops_) finding.places.push_back(std::move(place));
  for (Place& place : placesOfRanks(scene, [&](RankId rank) { return !goesRound(scene, rank); }))
    finding.places.push_back(std::move(place));
  return finding;
}

}  // namespace mpisim
