// Tells when all ranks and all that is pending between them have come back to an earlier state.
//
// It watches only in a window after each doubling of the work done, and reads a small share of a byte for
// each instruction of that work. A state that repeats within one window must be seen again in the next.
#pragma once

#include <map>

#include "simcore/diagnosis/rank_status.hpp"

namespace mpisim {

class RepeatWatch {
 public:
  struct Moment {
    std::uint64_t work = 0;  // in instructions, or what takes as long
    Fingerprint outside;     // of all else that could make a difference, such as files and clock readings
    Seconds now = 0;
    Seconds dueUntil = -1;  // the latest time for which something has been planned
  };

  // A window lasts for one part in `share` of the work before it.
  explicit RepeatWatch(std::uint64_t share) : share_(share) {}

  bool wantsLook(std::uint64_t work) const { return work >= opensAt_; }
  // Ranks must scrub their stacks while it is.
  bool isOpen() const { return closesAt_ > 0; }
  // Only while no rank runs.
  std::optional<Finding> look(const Scene& scene, const Moment& moment);

 private:
  static constexpr std::uint64_t kFirstWindow = 30'000'000;

  struct Traffic {
    Fingerprint print;
    std::vector<std::uint64_t> underway;  // operations that will end by themselves, ascending
  };
  struct RankMark {
    Fingerprint memory;
    std::uint32_t operations = 0;
  };
  struct Landmark {
    Moment moment;
    std::vector<RankMark> ranks;
    Traffic traffic;
    RankId witness = 0;  // the rank that differed last
    bool hasRepeated = false;
  };

  void open(std::uint64_t work);
  void close();
  void setLandmark(const Scene& scene, const Moment& moment);
  bool isAtLandmark(const Scene& scene, const Moment& moment);
  Fingerprint memoryOf(const Scene& scene, RankId rank);
  Traffic trafficOf(const World& world);
  bool goesRound(const Scene& scene, RankId rank) const;
  void noteStop(const Scene& scene, RankId rank);
  std::optional<Finding> finding(const Scene& scene);

  std::uint64_t share_;
  std::uint64_t opensAt_ = kFirstWindow;
  std::uint64_t readyAt_ = 0;  // stacks are clean from then on
  std::uint64_t closesAt_ = 0;
  std::int64_t bytesLeft_ = 0;
  std::int64_t bytesToKeep_ = 0;
  std::optional<Landmark> landmark_;
  std::map<Address, Place> stops_;  // in the loop
};

}  // namespace mpisim
