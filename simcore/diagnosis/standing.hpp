// Where ranks stand once nothing can move, and what they wait for.
#pragma once

#include <algorithm>
#include <functional>

#include "simcore/ranks/rank_host.hpp"
#include "simcore/rules/world.hpp"

namespace mpisim {

struct Standing {
  bool ended = false;
  Origin origin;
  WaitFor mode = WaitFor::All;
  std::vector<RequestId> requests;
  std::vector<Envelope> probes;  // that a polling loop looks for
  bool polling = false;
  std::uint64_t gaveUpAfter = 0;  // polls, if the loop's state never repeated
};

// For the lists of a polling loop, of which a report shows only the first few.
template <class T>
void addOnce(std::vector<T>& known, const T& value) {
  constexpr std::size_t kMostKept = 16;
  if (known.size() < kMostKept && std::find(known.begin(), known.end(), value) == known.end())
    known.push_back(value);
}

// A message that a wildcard receive took.
struct Taking {
  Taking(const Message& message, const Request& wildcard)
      : receiver(message.head.destination),
        envelope(message.envelope()),
        send(message.head.origin),
        receive(wildcard.origin) {}

  RankId receiver;
  Envelope envelope;
  Origin send;
  Origin receive;
};

// What a driver knows at the end of an execution.
struct Scene {
  const World& world;
  RankHost& host;
  std::function<Standing(RankId)> standingOf;
  // Has the host hold the rank as it stands.
  std::function<void(RankId)> load;
  std::function<std::span<const Taking>()> takings;

  // The latest message that would have fitted a receive from a named rank, or null.
  const Taking* takenFrom(RankId rank, const Envelope& wanted) const;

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

std::vector<Obstacle> obstaclesOf(const World& world, RankId rank, const Standing& standing);
// Both null unless the obstacle belongs to one-sided communication, whose messages mean nothing to users.
struct WindowWording {
  const char* awaited = nullptr;  // "{}" stands for the peer
  const char* fix = nullptr;
};
WindowWording windowWording(const World& world, RankId rank, const Obstacle& obstacle);
// "a message from rank 1 with tag 0", "rank 2 to join this MPI_Bcast".
std::string describeObstacle(const World& world, RankId rank, const Obstacle& obstacle);
// "waits for ...", "has ended".
std::string describeStanding(const World& world, RankId rank, const Standing& standing);

}  // namespace mpisim
