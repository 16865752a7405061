// What a poll can find, and when it must.
#pragma once

#include <algorithm>

#include "simcore/rules/world.hpp"

namespace mpisim {

inline Envelope envelopeOf(const Receive& pattern) { return {pattern.context, pattern.source, pattern.tag}; }

// Whether a wait or test of these requests could end now.
inline bool canSucceed(const World& world, RankId rank, WaitFor mode, std::span<const RequestId> requests) {
  const auto complete = [&](RequestId id) { return world.isComplete(rank, id); };
  return mode == WaitFor::All ? std::all_of(requests.begin(), requests.end(), complete)
                              : std::any_of(requests.begin(), requests.end(), complete);
}

inline bool canFind(const World& world, RankId rank, const Receive& pattern) {
  bool found = false;
  world.unreceived(rank).forEach([&](const MatchQueue::Entry& entry) {
    found = found || (entry.envelope.matches(envelopeOf(pattern)) &&
                      world.available(rank, kNone, envelopeOf(pattern), entry.envelope.source) != kNone);
  });
  return found;
}

// A poll may miss what is there, but not what the rank itself has brought about or has been shown.
inline bool isSureToBeComplete(const RequestRecord& request) {
  return request.kind == RequestKind::Local || (request.role == ReceiveRole::Latch && request.is.complete);
}

inline bool cannotMiss(const World& world, RankId rank, WaitFor mode, std::span<const RequestId> requests) {
  const auto sure = [&](RequestId id) { return isSureToBeComplete(world.request(rank, id)); };
  return mode == WaitFor::All ? std::all_of(requests.begin(), requests.end(), sure)
                              : std::any_of(requests.begin(), requests.end(), sure);
}

inline bool cannotMiss(const World& world, RankId rank, const Receive& pattern) {
  bool sure = false;
  world.unreceived(rank).forEach([&](const MatchQueue::Entry& entry) {
    const Message& message = world.message(entry.item);
    sure =
        sure || (message.shown && message.hold == Hold::None && entry.envelope.matches(envelopeOf(pattern)));
  });
  return sure;
}

}  // namespace mpisim
