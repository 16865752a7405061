// The places where MPI allows more than one outcome, and records of what was chosen there.
#pragma once

#include <string>
#include <vector>

#include "simcore/base/ids.hpp"

namespace mpisim {

enum class ChoiceKind : std::uint8_t {
  Source,   // pick: the world rank whose message a wildcard receive or a probe gets
  Request,  // pick: the position of the request that a wait or test reports next
  Cancel,   // pick: kCancelWins or kMatchWins
  Buffer,   // pick: kBuffer; stuck sends are buffered and stuck collectives let go
  File,     // pick: kGoAhead, or the world rank that uses the same file first
  Thread,   // pick: the thread of the rank that goes on next
};

// An operation has at most one decision of each topic. Uses of files are numbered apart from other
// operations.
inline ChoiceKind topicOf(ChoiceKind kind) {
  return kind == ChoiceKind::Buffer || kind == ChoiceKind::File ? kind : ChoiceKind::Source;
}

// Picks other than ranks and positions.
constexpr int kMiss = -1;         // a poll finds nothing
constexpr int kKeepMissing = -2;  // and so do the rank's next polls, for a long while
constexpr int kNoMore = -3;       // a wait for some requests reports no further one
constexpr int kCancelWins = -4;
constexpr int kMatchWins = -5;
constexpr int kBuffer = -6;
// Only as natural picks.
constexpr int kSooner = -7;   // the same pick, after fewer missed polls
constexpr int kNothing = -8;  // nothing was ready

constexpr int kGoAhead = -9;  // a use of a file does not wait for another rank

inline bool isMiss(int pick) { return pick == kMiss || pick == kKeepMissing; }

// Names a choice by its place in one rank's own history, so that it outlives a recompile.
struct ChoiceKey {
  RankId rank = 0;
  std::uint32_t operation = 0;  // counts the rank's operations and waits from 1; a run of polls is one
  std::uint32_t turn = 0;       // how many polls of that run found nothing first
  ChoiceKind kind = ChoiceKind::Source;

  auto operator<=>(const ChoiceKey&) const = default;  // NOLINT(modernize-use-nullptr): a false alarm
};

struct Decision {
  ChoiceKey key;
  std::string call;  // such as "MPI_Recv"
  int pick = 0;
  int naturalPick = 0;  // what would have happened unprompted
  Address site = 0;     // not stored in schedule files

  bool deviates() const { return pick != naturalPick; }
};

// Decisions in the order in which they were made. A choice that is not listed goes the natural way.
using Schedule = std::vector<Decision>;
Schedule deviationsOf(Schedule schedule);

// "rank 0's MPI_Recv at line 14 took rank 2's message, not rank 1's", given "line 14" as `where`.
std::string describe(const Decision& decision, const std::string& where);

}  // namespace mpisim
