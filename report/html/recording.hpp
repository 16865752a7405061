// A recorded execution, cut down to what fits into a page.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "simcore/trace/trace_event.hpp"

namespace mpisim {

// How many groups of `size` it takes to hold `count`.
constexpr int groupsOf(int count, int size) { return (count + size - 1) / size; }

// One entry per event, in the order of recording, which puts causes before effects.
// Links are renumbered from 1.
struct EventColumns {
  std::vector<std::int32_t> kind, rank, origin, operation, request, peer, tag, link;
  std::vector<double> time, bytes;
};

// What the ranks did before `until`. A cell is five bytes: the 255ths of it in which ranks were alive,
// waiting for messages, sleeping, in a wait that never ended, and waiting after joining a collective.
struct Overview {
  Seconds until = 0;
  int ranksPerRow = 1;
  int rows = 0;
  int columns = 0;
  std::vector<std::uint8_t> shares;
};

struct TrafficCell {
  std::uint64_t messages = 0;
  std::uint64_t bytes = 0;
};

// Point-to-point messages of the whole execution, by groups of senders (rows) and of receivers.
struct Traffic {
  int ranksPerCell = 1;
  int side = 0;
  std::vector<TrafficCell> cells;
};

struct RankTime {
  Seconds alive = 0;  // the others are parts of this
  Seconds waiting = 0;
  Seconds sleeping = 0;
  Seconds stalled = 0;  // waiting for memory
};

// Of the whole execution. A row is the average of its ranks.
struct RankTimes {
  int ranksPerRow = 1;
  std::vector<RankTime> rows;
};

struct ThreadTime {
  RankId rank = 0;
  std::uint32_t thread = 0;
  std::array<Seconds, kThreadActivities> seconds{};
};

struct ThreadTimes {
  std::size_t threads = 0;
  std::vector<ThreadTime> rows;  // of the first ones
};

struct Recording {
  EventColumns events;
  std::vector<TraceOrigin> origins;
  std::vector<std::string> texts;    // of the events that carry one, in order
  std::optional<Overview> overview;  // if early events were left out
  Traffic traffic;
  RankTimes rankTimes;
  ThreadTimes threadTimes;
  std::uint64_t eventCount = 0;  // kept or not
  bool complete = true;          // as the TraceReader says
  bool startCut = false;
  bool outputCut = false;
};

}  // namespace mpisim
