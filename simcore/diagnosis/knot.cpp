#include "simcore/diagnosis/knot.hpp"

namespace mpisim {
namespace {

constexpr std::size_t kMostWaits = 4096;

// Leaves the cycle as it is if no rank is wanted.
void beginWith(std::vector<RankId>& cycle, const std::function<bool(RankId)>& wanted) {
  std::rotate(cycle.begin(), std::ranges::find_if(cycle, wanted), cycle.end());
}

}  // namespace

Knot::Knot(const Scene& scene, std::optional<RankId> suspect) : positions(scene.world.size()) {
  for (RankId rank = 0; rank < scene.world.size(); ++rank) survey(scene, rank);
  addWaitsForAbsentMembers(scene);
  // All that are left wait in MPI_Finalize for a rank that ended without it.
  for (RankId rank = 0; rank < scene.world.size() && stuck.empty(); ++rank) {
    if (positions[rank].obstacle.finalizing) stuck.push_back(rank);
  }
  findCause(suspect);
  findCycleOfSend(scene);
  if (cyclic && !cycleOfSend.empty()) cause = cycleOfSend;
  beginWith(cause, [&](RankId rank) {
    const Obstacle& obstacle = positions[rank].obstacle;
    return obstacle.kind == RequestKind::Receive && scene.takenFrom(rank, obstacle.envelope) != nullptr;
  });
}

std::vector<RankId> Knot::firstRanks() const {
  constexpr std::size_t kMostAsked = 16;
  std::vector<RankId> ranks;
  for (const std::vector<RankId>* list : {&cause, &stuck}) {
    for (const RankId rank : *list) {
      if (ranks.size() < kMostAsked && std::ranges::count(ranks, rank) == 0) ranks.push_back(rank);
    }
  }
  return ranks;
}

void Knot::survey(const Scene& scene, RankId rank) {
  const RankStatus status = scene.statusOf(rank);
  if (status.ended) return;
  const std::vector<Obstacle> obstacles = obstaclesOf(scene.world, rank, status);
  positions[rank] = {obstacles.front().finalizing, status.origin.site, obstacles.front()};
  if (positions[rank].done) return;
  stuck.push_back(rank);
  for (const Obstacle& obstacle : obstacles) {
    const bool namesAnyRank = obstacle.peer == kAnySource && obstacle.kind != RequestKind::Local;
    if ((obstacle.peer >= 0 || namesAnyRank) && waits.size() < kMostWaits)
      waits.push_back({rank, obstacle.peer});
  }
}

// These come last, as they may be so many that they would crowd out the cycle.
void Knot::addWaitsForAbsentMembers(const Scene& scene) {
  for (const RankId rank : stuck) {
    for (const Obstacle& obstacle : obstaclesOf(scene.world, rank, scene.statusOf(rank))) {
      if (waits.size() >= kMostWaits) return;
      if (obstacle.kind != RequestKind::Collective) continue;
      for (const RankId absent :
           scene.world.openGathering(scene.world.request(rank, obstacle.id))->absentRanks()) {
        if (absent != obstacle.peer && waits.size() < kMostWaits) waits.push_back({rank, absent});
      }
    }
  }
}

// A rank that would take a message from anyone is a bystander, if other ranks are stuck without it.
void Knot::findCause(std::optional<RankId> suspect) {
  std::vector<RankId> starts = stuck;
  if (suspect && !positions[*suspect].done) starts.insert(starts.begin(), *suspect);
  std::vector<bool> seen(positions.size());
  for (const RankId start : starts) {
    if (seen[start]) continue;
    const std::vector<RankId> path = waitsFrom(start, seen);
    const RankId next = positions[path.back()].obstacle.peer;
    if (next < 0 && cause.empty()) cause = {path.back()};
    if (next < 0) continue;
    if (positions[next].done) {
      cause = {path.back()};
      return;
    }
    const auto again = std::ranges::find(path, next);
    if (again == path.end()) continue;
    cause.assign(again, path.end());
    cyclic = true;
    return;
  }
}

std::vector<RankId> Knot::waitsFrom(RankId rank, std::vector<bool>& seen) const {
  std::vector<RankId> path;
  do {
    seen[rank] = true;
    path.push_back(rank);
    rank = positions[rank].obstacle.peer;
  } while (rank >= 0 && !positions[rank].done && !seen[rank]);
  return path;
}

void Knot::findCycleOfSend(const Scene& scene) {
  if (!cyclic && positions[cause.front()].obstacle.peer >= 0) return;
  const auto sends = [&](RankId rank) { return !standardSendsOf(scene, rank).empty(); };
  const std::vector<RankId>& candidates = cyclic ? cause : stuck;
  const auto sender = std::ranges::find_if(candidates, sends);
  if (sender == candidates.end()) return;
  // Where that is no cycle, it ends at a rank that waits for anyone, and so for the sender too.
  std::vector<bool> seen(positions.size());
  cycleOfSend = waitsFrom(*sender, seen);
}

std::vector<RequestRef> standardSendsOf(const Scene& scene, RankId rank) {
  std::vector<RequestRef> sends;
  for (const RequestId id : scene.statusOf(rank).requests) {
    const RequestRecord& request = scene.world.request(rank, id);
    if (request.kind == RequestKind::Send && request.mode == SendMode::Standard && !request.is.complete &&
        request.message != kNone)
      sends.push_back({rank, id});
  }
  return sends;
}

}  // namespace mpisim
