#include "simcore/diagnosis/rank_status.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "simcore/diagnosis/misuse.hpp"
#include "simcore/diagnosis/wording.hpp"
#include "simcore/rules/polls.hpp"

namespace mpisim {
namespace {

template <class T>
void addOnce(std::vector<T>& known, const T& value) {
  constexpr std::size_t kMostKept = 16;
  if (known.size() < kMostKept && std::find(known.begin(), known.end(), value) == known.end())
    known.push_back(value);
}

}  // namespace

void RankStatus::addPoll(std::span<const RequestId> tested, const Probe* probe) {
  polling = true;
  for (const RequestId id : tested) addOnce(requests, id);
  if (probe != nullptr) addOnce(probes, envelopeOf(probe->pattern));
}

RankStatus statusOfWait(const Waiting& waiting) {
  return {false, waiting.origin, waiting.mode, {waiting.requests.begin(), waiting.requests.end()}};
}

const WildcardMatch* Scene::takenFrom(RankId rank, const Envelope& wanted) const {
  const std::span<const WildcardMatch> all = wildcardMatches();
  const auto found = std::find_if(all.rbegin(), all.rend(), [&](const WildcardMatch& match) {
    return match.receiver == rank && match.envelope.matches(wanted);
  });
  return wanted.source == kAnySource || found == all.rend() ? nullptr : &*found;
}

Place Scene::placeOf(RankId rank, const Origin& origin, std::string label) const {
  Place place = placeAt(rank, origin, std::move(label));
  load(rank);
  std::vector<Address> stack = host.backtrace(rank);
  const auto site = std::find(stack.begin(), stack.end(), origin.site);
  if (site != stack.end()) place.stack.assign(site, stack.end());
  if (std::string call = host.describeCall(rank, {}); !call.empty()) place.call = std::move(call);
  return place;
}

Place Scene::placeOfRequest(RankId rank, RequestId id, std::string label) const {
  Place place = placeAt(rank, world.request(rank, id).origin, std::move(label));
  if (statusOf(rank).ended) return place;
  load(rank);
  if (std::string call = host.describeCall(rank, id); !call.empty()) place.call = std::move(call);
  return place;
}

std::vector<Obstacle> obstaclesOf(const World& world, RankId rank, const RankStatus& status) {
  std::vector<Obstacle> obstacles;
  for (const RequestId id : status.requests) {
    const RequestRecord& request = world.request(rank, id);
    if (request.is.complete) continue;
    Obstacle obstacle{request.kind, id, request.envelope.source, request.envelope};
    if (request.kind == RequestKind::Collective) {
      const Gathering* gathering = world.openGathering(request);
      if (gathering == nullptr) continue;
      const int needed = world.missingFor(request);
      obstacle.peer = gathering->opener.members.worldRank(needed >= 0 ? needed : gathering->firstAbsent);
      obstacle.finalizing = gathering->opener.shape == CollectiveShape::Finalize;
    }
    obstacles.push_back(obstacle);
  }
  for (const Envelope& probe : status.probes)
    obstacles.push_back({RequestKind::Peek, kNone, probe.source, probe});
  if (obstacles.empty()) obstacles.emplace_back();
  return obstacles;
}

std::vector<Obstacle> firstObstaclesOf(const Scene& scene, RankId rank) {
  constexpr std::size_t kMost = 3;
  std::vector<Obstacle> obstacles = obstaclesOf(scene.world, rank, scene.statusOf(rank));
  obstacles.resize(std::min(obstacles.size(), kMost));
  return obstacles;
}

std::optional<Thrown> exceptionAmong(const Scene& scene, std::span<const RankId> ranks) {
  for (const RankId rank : ranks) {
    scene.load(rank);
    if (std::optional<Thrown> thrown = scene.host.exceptionOf(rank)) return thrown;
  }
  return std::nullopt;
}

void explainMismatchByException(const Scene& scene, Finding& finding) {
  if (finding.code != "collective-mismatch") return;
  const std::array callers{finding.places[0].ranks.front(), finding.places[1].ranks.front()};
  if (const std::optional<Thrown> thrown = exceptionAmong(scene, callers)) blameException(*thrown, finding);
}

WindowWording windowWording(const World& world, RankId rank, const Obstacle& obstacle) {
  if (obstacle.kind == RequestKind::Local) {
    return {"another rank to change its memory",
            "Have the other rank complete its access with MPI_Win_flush or MPI_Win_unlock."};
  }
  if (obstacle.kind != RequestKind::Receive) return {};
  const RequestRecord& request = world.request(rank, obstacle.id);
  const std::string_view call = request.origin.call();
  const char* agree =
      "Call MPI_Win_post before MPI_Win_start, and make the groups agree: each origin names its targets, and "
      "each target its origins.";
  if (call == "MPI_Win_start") return {"{} to call MPI_Win_post", agree};
  if (call == "MPI_Win_post") return {"{} to call MPI_Win_complete", agree};
  if (request.role != ReceiveRole::ServiceReply) return {};
  return {"the lock on the window of {}, which another rank holds",
          "Release each lock before waiting for another rank, and take several locks in the same order on "
          "every rank."};
}

std::string describeObstacle(const World& world, RankId rank, const Obstacle& obstacle) {
  const std::string peer = obstacle.peer == kAnySource ? "any rank"
                           : obstacle.peer == rank     ? "itself"
                                                       : fmt::format("rank {}", obstacle.peer);
  if (const char* awaited = windowWording(world, rank, obstacle).awaited)
    return fmt::format(fmt::runtime(awaited), peer);
  switch (obstacle.kind) {
    case RequestKind::Send:
      return fmt::format("{} to receive its message with tag {}", peer, obstacle.envelope.tag);
    default:
      return fmt::format("a message from {}", peer) +
             (obstacle.envelope.tag == kAnyTag ? "" : fmt::format(" with tag {}", obstacle.envelope.tag));
    case RequestKind::Collective: {
      const RequestRecord& request = world.request(rank, obstacle.id);
      const Gathering& gathering = *world.openGathering(request);
      return fmt::format("{} to join its {}", rankList(gathering.absentRanks()), request.origin.call());
    }
  }
}

std::string describeStatus(const World& world, RankId rank, const RankStatus& status) {
  constexpr std::size_t kMostListed = 3;
  if (status.ended) return "has ended";
  if (!status.file.empty())
    return fmt::format("{} \"{}\"", status.polling ? "keeps looking at" : "is about to use", status.file);
  const auto complete = [&](RequestId id) { return world.request(rank, id).is.complete; };
  if (!status.requests.empty() && std::all_of(status.requests.begin(), status.requests.end(), complete)) {
    return "can go on";
  }
  const std::vector<Obstacle> obstacles = obstaclesOf(world, rank, status);
  if (obstacles.front().finalizing) return "has finished its work";
  const bool needsAll = status.mode == WaitFor::All && !status.polling;
  std::string text = status.polling ? "polls for " : "waits for ";
  for (std::size_t i = 0; i < std::min(obstacles.size(), kMostListed); ++i) {
    if (i > 0) text += needsAll ? ", and for " : ", or for ";
    text += describeObstacle(world, rank, obstacles[i]);
  }
  if (obstacles.size() > kMostListed)
    text += fmt::format(" ({} more not shown)", obstacles.size() - kMostListed);
  return text;
}

}  // namespace mpisim
