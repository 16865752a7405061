// All that there is to know about an execution at one moment, as a value.
#pragma once

#include <array>

#include "simcore/explore/streak.hpp"
#include "simcore/files/file_overlay.hpp"

namespace mpisim {

// A rank's standard output, in pieces that situations share.
struct Printed : Shared<Printed> {
  Ref<Printed> before;
  std::string text;
  Fingerprint fingerprint;  // of all pieces

  static void append(Ref<Printed>& last, std::string_view more);
  static std::string whole(const Ref<Printed>& last);
};

struct RankPosition {
  Ref<Step> at;  // the latest step
  Seconds clock = 0;
  std::array<std::uint64_t, 2> printed{};  // bytes that agree with the reference
  Ref<Printed> output;

  // About the block that the rank is in.
  int pick = kUndecided;  // the position of the request chosen last, or how a cancel ends
  bool answered = false;  // a poll will succeed
  bool closed = false;    // a wait for some will report no more
  std::uint32_t cursor = 0;
  std::uint32_t serviceMessages = 0;
  Ref<Streak> streak;
  std::uint64_t gaveUpAfter = 0;

  // History, which names choices but does not tell situations apart.
  std::uint32_t operation = 0;
  std::uint32_t turn = 0;
  std::uint32_t stepsSinceChoice = 0;
  Ref<Blob> knowledge;

  const Block& block() const { return *at->block; }
  bool polling() const { return block().poll && !answered; }
};

// A request that a choice has counted on to complete. Until it has, the execution may prove impossible.
struct Promise {
  RankId rank = 0;
  RequestId id = 0;
  std::uint32_t operation = 0;
};

struct Situation {
  explicit Situation(int rankCount) : world(rankCount, true), ranks(rankCount) {}

  World world;
  std::vector<RankPosition> ranks;
  FileOverlay files;
  std::vector<Promise> promises;
  std::vector<Ref<SharedFinding>> unreported;
  std::size_t takings = 0;
  int ended = 0;
  int status = 0;
  bool anyDead = false;
  bool halted = false;  // by a fault after which nothing makes sense
  bool broken = false;  // a promise can no longer be kept

  // In a long or circular execution, ranks take turns to have their choices made.
  bool fair = false;
  RankId nextTurn = 0;
  std::uint64_t choices = 0;
};

}  // namespace mpisim
