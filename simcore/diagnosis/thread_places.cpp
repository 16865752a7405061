#include "simcore/diagnosis/thread_places.hpp"

#include <fmt/core.h>

#include "simcore/base/thread_name.hpp"

namespace mpisim {
namespace {

// A thread that polls has no requests of its own.
RankStatus statusInMpi(const Scene& scene, RankId rank, const ThreadStatus& thread) {
  if (!thread.requests.empty()) return {.requests = thread.requests};
  RankStatus status = scene.statusOf(rank);
  if (!status.probes.empty()) status.requests.clear();
  return status;
}

std::string describeThread(const Scene& scene, RankId rank, const ThreadStatus& thread) {
  using enum ThreadStatus::Awaits;
  const std::string other = threadInWords(thread.other);
  switch (thread.awaits) {
    case Nothing:
      return "can go on";
    case Loop:
      return "goes round a loop";
    case Time:
      return "sleeps";
    case Mpi:
      return describeStatus(scene.world, rank, statusInMpi(scene, rank, thread));
    case Lock:
      if (thread.other == thread.thread) return "waits for a lock that it holds itself";
      return fmt::format("waits for a lock that {} holds", thread.other == kNone ? "another thread" : other);
    case Join:
      return fmt::format("waits for {} to end", other);
    case Signal:
      return "waits for another thread to wake it";
    case Team:
      break;
  }
  return "waits for the other threads";
}

}  // namespace

std::vector<ThreadStatus> threadsOf(const Scene& scene, RankId rank) {
  if (scene.statusOf(rank).ended) return {};
  scene.load(rank);
  std::vector<ThreadStatus> threads = scene.host.threadsOf(rank);
  // A rank in another process may name any request.
  const std::vector<RequestId> awaited = scene.statusOf(rank).requests;
  for (ThreadStatus& thread : threads)
    std::erase_if(thread.requests, [&](RequestId id) { return std::ranges::count(awaited, id) == 0; });
  return threads;
}

std::vector<Obstacle> obstaclesOf(const Scene& scene, RankId rank, const ThreadStatus& thread) {
  return obstaclesOf(scene.world, rank, statusInMpi(scene, rank, thread));
}

Place placeOfThread(const Scene& scene, RankId rank, const ThreadStatus& thread) {
  return {{rank},
          thread.stack,
          thread.call,
          threadInWords(thread.thread) + " " + describeThread(scene, rank, thread)};
}

void addPlaceOrRanks(std::vector<Place>& places, Place place) {
  const auto same = std::ranges::find_if(places, [&](const Place& other) {
    return other.stack == place.stack && other.call == place.call && other.label == place.label;
  });
  if (same == places.end()) return places.push_back(std::move(place));
  for (const RankId rank : place.ranks) {
    const auto after = std::ranges::lower_bound(same->ranks, rank);
    if (after == same->ranks.end() || *after != rank) same->ranks.insert(after, rank);
  }
}

}  // namespace mpisim
