// A heap gives each size class a region of its own, so that an address tells the size of its block. A class
// that outgrows its region gets runs of those that are left over.
#pragma once

#include <algorithm>

#include "simcore/ranks/heap/size_classes.hpp"

namespace mpisim {

class ClassRegions {
 public:
  static std::size_t regionSize() { return std::size_t{1} << addressMap().regionBits; }
  static std::size_t indexAt(Range heap, Address address) {
    return (address - heap.begin) >> addressMap().regionBits;
  }

  // The regions start at different offsets, or their first blocks would compete for one cache set. They start
  // near the end of a huge page, so that one which grows soon gets a whole one.
  static Range firstOf(Range heap, unsigned sizeClass) {
    const Address begin = heap.begin + sizeClass * regionSize();
    const std::size_t stagger =
        sizeClass * (machine::kSmallestPageSize + 7 * machine::kCacheLine) % (128 * kKiB);
    return {begin + roundDown(kHugePage - 128 * kKiB - stagger, size_classes::sizeOf(sizeClass)),
            begin + regionSize()};
  }

  // A run of at least `least` bytes for blocks of `blockSize`, and of `wanted` while there is plenty. Empty
  // if there is no room.
  Range takeRun(Range heap, std::size_t blockSize, std::size_t least, std::size_t wanted,
                std::uint16_t label) {
    const Address begin =
        roundUp(heap.begin + taken_ * regionSize(), std::size_t{1} << std::countr_zero(blockSize));
    if (begin >= heap.end) return {};
    const Range run{begin,
                    begin + roundUp(std::max(least, std::min(wanted, (heap.end - begin) / 4)), regionSize())};
    if (run.end > heap.end) return {};
    taken_ = indexAt(heap, run.end);
    std::fill(labels_.begin() + indexAt(heap, begin), labels_.begin() + taken_, label);
    return run;
  }

  // Of the run that has the region with this index; 0 if none has.
  std::uint16_t labelOf(std::size_t index) const { return index < taken_ ? labels_[index] : 0; }

 private:
  static constexpr AddressMap kNarrowest = narrowMap(kFewestAddressBits);
  static_assert(std::min(kWideMap.engineHeap.size(), kWideMap.shimHeap.size()) >> kWideMap.regionBits >=
                size_classes::kCount);

  std::size_t taken_ = size_classes::kCount;
  std::array<std::uint16_t, (kNarrowest.rankHeap.size() >> kNarrowest.regionBits)> labels_{};
};

}  // namespace mpisim
