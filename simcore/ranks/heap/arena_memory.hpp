// The memory of an arena under `check`, as something to fill, save and restore. Its head is always writable,
// and is saved only as far as it is used. The rest is saved by chunks.
#pragma once

#include "simcore/ranks/heap/rank_heap.hpp"

namespace mpisim {

class ArenaMemory {
 public:
  static constexpr std::size_t kHeadSize = ChunkedMemory::kChunkSize;

  ArenaMemory(Range space, bool headIsMapped, bool useFaults);

  Range space() const { return space_; }
  // False if there is no room.
  bool extendTo(Address end) { return (headIsMapped_ && end <= rest_.range().end) || grow(end); }
  void fill(Range range, std::uint8_t byte);
  bool repair(Address address) { return rest_.repair(address); }

  // All that is not zero lies in `used`.
  std::size_t bytesToSave(Range used) const { return headOf(used).size() + rest_.touchedBytes(); }
  void save(Range used, Image::Anchor anchor, const HeapImage* previous, HeapImage& image);
  void restore(Range usedNow, Range usedThen, const HeapImage& image);

 private:
  bool grow(Address end);
  Range headOf(Range range) const;

  Range space_;
  bool headIsMapped_;
  ChunkedMemory rest_;
};

}  // namespace mpisim
