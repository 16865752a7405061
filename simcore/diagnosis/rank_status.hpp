// Where ranks stand once nothing can move, and what they wait for.
#pragma once

#include <algorithm>
#include <functional>

#include "simcore/ranks/rank_host.hpp"
#include "simcore/rules/world.hpp"

namespace mpisim {

struct RankStatus {
  bool ended = false;
  Origin origin;
  WaitFor mode = WaitFor::All;
  std::vector<RequestId> requests;
  std::vector<Envelope> probes;  // that a polling loop looks for
  bool polling = false;
  std::uint64_t gaveUpAfter = 0;  // polls, if the loop's state never repeated
  std::string file;               // that it is about to use, or polls

  // Adds what one poll of a loop looks for. A report shows only the first few.
  void addPoll(std::span<const RequestId> tested, const Probe* probe);
};

// Of a rank that waits, or of the poll that it is in.
RankStatus statusOfWait(const Waiting& waiting);

// A message that a wildcard receive took.
struct WildcardMatch {
  WildcardMatch(const Message& message, const RequestRecord& wildcard)
      : receiver(message.head.destination),
        envelope(message.envelope()),
        send(message.head.origin),
        receive(wildcard.origin) {}

  RankId receiver;
  Envelope envelope;
  Origin send;
  Origin receive;
};

// What a scheduler knows at the end of an execution.
struct Scene {
  const World& world;
  RankHost& host;
  std::function<RankStatus(RankId)> statusOf;
  // Has the host hold the rank as it stands.
  std::function<void(RankId)> load;
  std::function<std::span<const WildcardMatch>()> wildcardMatches;

  // The latest message that would have fitted a receive from a named rank, or null.
  const WildcardMatch* takenFrom(RankId rank, const Envelope& wanted) const;

  // With the rank's call stack, and its call with arguments.
  Place placeOf(RankId rank, const Origin& origin, std::string label) const;
  Place placeOfRequest(RankId rank, RequestId id, std::string label) const;
};

// One thing that keeps a rank from going on.
struct Obstacle {
  RequestKind kind = RequestKind::Local;  // Local for a poll of nothing
  RequestId id = kNone;
  RankId peer = kAnySource;  // for a collective, the first member that is missing
  Envelope envelope;
  bool finalizing = false;
};

std::vector<Obstacle> obstaclesOf(const World& world, RankId rank, const RankStatus& status);
// As many as a report looks into.
std::vector<Obstacle> firstObstaclesOf(const Scene& scene, RankId rank);
// The first of these ranks that is unwinding from an exception or handling one.
std::optional<Thrown> exceptionAmong(const Scene& scene, std::span<const RankId> ranks);
// For a scene that a mismatch of collective calls has ended. Other findings are left as they are.
void explainMismatchByException(const Scene& scene, Finding& finding);
// Both null unless the obstacle belongs to one-sided communication, whose messages mean nothing to users.
struct WindowWording {
  const char* awaited = nullptr;  // "{}" stands for the peer
  const char* fix = nullptr;
};
WindowWording windowWording(const World& world, RankId rank, const Obstacle& obstacle);
// "a message from rank 1 with tag 0", "rank 2 to join this MPI_Bcast".
std::string describeObstacle(const World& world, RankId rank, const Obstacle& obstacle);
// "waits for ...", "has ended".
std::string describeStatus(const World& world, RankId rank, const RankStatus& status);

}  // namespace mpisim
