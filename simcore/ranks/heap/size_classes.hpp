// The block sizes of all heaps: steps of 16 bytes up to 128, then four steps to each doubling.
#pragma once

#include <bit>

#include "simcore/ranks/address_space.hpp"

namespace mpisim::size_classes {

constexpr std::size_t kAlignment = 16;
constexpr std::size_t kLargest = 64 * kGiB;

constexpr unsigned classFor(std::size_t size) {
  if (size <= 128) return size ? (size - 1) / kAlignment : 0;
  const unsigned shift = std::bit_width(size - 1) - 3;
  return 4 * shift - 16 + ((size - 1) >> shift);
}

constexpr std::size_t sizeOf(unsigned sizeClass) {
  if (sizeClass < 8) return kAlignment * (sizeClass + 1);
  return std::size_t{5 + sizeClass % 4} << (sizeClass / 4 + 3);
}

// The smallest class whose blocks, laid end to end, all have an alignment.
constexpr unsigned classFor(std::size_t size, std::size_t alignment) {
  unsigned sizeClass = classFor(size);
  while (alignment > kAlignment && sizeOf(sizeClass) % alignment != 0) ++sizeClass;
  return sizeClass;
}

constexpr unsigned kCount = classFor(kLargest) + 1;

}  // namespace mpisim::size_classes
