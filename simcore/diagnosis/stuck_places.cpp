#include "simcore/diagnosis/stuck_places.hpp"

#include <fmt/core.h>

#include "simcore/diagnosis/misuse.hpp"
#include "simcore/diagnosis/place_group.hpp"
#include "simcore/diagnosis/thread_places.hpp"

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
    const std::vector<RankId> asked = knot_.firstRanks();
    for (const std::span<const RankId> list : {cause, std::span(knot_.stuck)}) {
      for (const RankId rank : list) {
        if (placed[rank]) continue;
        placed[rank] = true;
        if (std::ranges::count(asked, rank) > 0 && hasThreads(rank)) {
          groups.push_back({rank});
          continue;
        }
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
      if (obstacle.id == kNone) continue;
      const Address site = world_.request(blamed, obstacle.id).origin.site;
      const auto isThere = [&](const ThreadStatus& thread) {
        return std::ranges::count(thread.stack, site) > 0;
      };
      if (site == status.origin.site || std::ranges::any_of(threads_[blamed], isThere)) continue;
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
    for (const RankId rank : group) {
      if (threads_[rank].empty()) addPlaceOrRanks(finding_.places, placeOf(rank, true));
      for (const ThreadStatus& thread : threads_[rank])
        addPlaceOrRanks(finding_.places, placeOfThread(scene_, rank, thread));
    }
  }

  bool hasThreads(RankId rank) {
    std::vector<ThreadStatus>& threads = threads_[rank] = threadsOf(scene_, rank);
    std::stable_partition(threads.begin(), threads.end(),
                          [](const ThreadStatus& each) { return each.awaits == ThreadStatus::Awaits::Mpi; });
    return !threads.empty();
  }

  const Scene& scene_;
  const World& world_;
  const Knot& knot_;
  Finding& finding_;
  std::map<RankId, std::vector<ThreadStatus>> threads_;
};

}  // namespace

void addStuckRanks(const Scene& scene, const Knot& knot, std::span<const RankId> cause, Finding& finding) {
  StuckPlaces(scene, knot, finding).addRanks(cause);
}

void addStuckPlaces(const Scene& scene, const Knot& knot, std::span<const RankId> cause, Finding& finding) {
  StuckPlaces places(scene, knot, finding);
  places.addRanks(cause);
  places.addWhatHolds(cause.front());
}

}  // namespace mpisim
