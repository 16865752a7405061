// Finds the sets of the first cache that get line after line, as in a walk down a column whose rows are a
// power of two long. A set takes only a few lines at a time, so their misses cannot overlap as others do.
#pragma once

#include <array>
#include <cstdint>

namespace mpisim {

class CrowdedSets {
 public:
  static constexpr int kSets = 64;

  void noteFetch(std::size_t index) {
    Set& set = sets_[index];
    const std::uint32_t gap = ++fetches_ - set.lastFetch;
    set = gap <= kLongestGap ? Set{fetches_, gap, set.run + 1} : Set{fetches_};
  }
  // Among how many sets the latest fetches go round. Zero unless this one is crowded.
  std::uint8_t sharedAmong(std::size_t index) const {
    return sets_[index].run >= kShortestRun ? sets_[index].gap : 0;
  }

 private:
  static constexpr std::uint32_t kLongestGap = 11;
  // So many arrays at the same offset in their pages may be walked side by side.
  static constexpr std::uint32_t kShortestRun = 12;

  struct Set {
    std::uint32_t lastFetch = 0;
    std::uint32_t gap = 0;  // in fetches
    std::uint32_t run = 0;  // of short gaps
  };

  std::array<Set, kSets> sets_{};
  std::uint32_t fetches_ = 0;
};

}  // namespace mpisim
