#include "simcore/diagnosis/stuck_places.hpp"

#include <fmt/core.h>

#include "simcore/diagnosis/misuse.hpp"
#include "simcore/diagnosis/place_group.hpp"

namespace mpisim {
namespace {

constexpr std::size_t kMostStuckPlaces = 10;
constexpr std::size_t kMostToldApart = 4;  // ranks on one line that differ
constexpr std::size_t kMostAskedForArguments = 1024;

class StuckPlaces {
 public:
  StuckPlaces(const Scene& scene, const Knot& knot, Finding& finding)
      : scene_(scene), world_(scene.world), knot_(knot), finding_(finding) {}

  void addRanks(std::span<const RankId> cause) {
    std::vector<std::vector<RankId>> groups;
    std::map<Address, std::size_t> bySite;
    std::vector<bool> placed(world_.size());
    for (const std::span<const RankId> list : {cause, std::span(knot_.stuck)}) {
      for (const RankId rank : list) {
        if (placed[rank]) continue;
        placed[rank] = true;
        const auto [entry, isNew] = bySite.try_emplace(knot_.positions[rank].site, groups.size());
        if (isNew) groups.emplace_back();
        groups[entry->second].push_back(rank);
      }
    }
    std::size_t unlisted = 0;
    for (const std::vector<RankId>& group : groups) {
      if (finding_.places.size() < kMostStuckPlaces) {
        addGroup(group);
      } else {
        unlisted += group.size();
      }
    }
    if (unlisted > 0) finding_.notes.push_back(fmt::format("{} more ranks are stuck elsewhere.", unlisted));
  }

  void addWhatHolds(RankId blamed) {
    const RankStatus status = scene_.statusOf(blamed);
    for (const Obstacle& obstacle : firstObstaclesOf(scene_, blamed)) {
      if (obstacle.id == kNone || world_.request(blamed, obstacle.id).origin.site == status.origin.site)
        continue;
      finding_.places.push_back(
          scene_.placeOfRequest(blamed, obstacle.id, "started a request that never completes"));
    }
    const RankId peer = knot_.positions[blamed].obstacle.peer;
    if (peer < 0 || !knot_.positions[peer].obstacle.finalizing) return;
    finding_.places.push_back(
        scene_.placeOf(peer, scene_.statusOf(peer).origin, "has already finished its work"));
  }

 private:
  Place placeOf(RankId rank, bool inFull) const {
    const RankStatus status = scene_.statusOf(rank);
    std::string label = describeStatus(world_, rank, status);
    return inFull ? scene_.placeOf(rank, status.origin, std::move(label))
                  : placeAt(rank, status.origin, std::move(label));
  }

  void addGroup(const std::vector<RankId>& group) {
    if (group.size() <= kMostToldApart) return addApart(group);
    PlaceGroup all(placeOf(group.front(), true));
    if (group.size() > kMostAskedForArguments) {
      Place rest = placeOf(group.back(), false);
      rest.ranks = group;
      rest.label.clear();
      all.add(rest);
    } else {
      for (const RankId rank : group) all.add(placeOf(rank, true));
    }
    finding_.places.push_back(all.joined());
  }

  void addApart(const std::vector<RankId>& group) {
    std::vector<Place>& places = finding_.places;
    for (const RankId rank : group) {
      Place place = placeOf(rank, true);
      const auto same = std::ranges::find_if(places, [&](const Place& other) {
        return other.stack == place.stack && other.call == place.call && other.label == place.label;
      });
      if (same == places.end()) {
        places.push_back(std::move(place));
      } else {
        same->ranks.insert(std::ranges::lower_bound(same->ranks, rank), rank);
      }
    }
  }

  const Scene& scene_;
  const World& world_;
  const Knot& knot_;
  Finding& finding_;
};

}  // namespace

void addStuckPlaces(const Scene& scene, const Knot& knot, std::span<const RankId> cause, Finding& finding) {
  StuckPlaces places(scene, knot, finding);
  places.addRanks(cause);
  places.addWhatHolds(cause.front());
}

}  // namespace mpisim
