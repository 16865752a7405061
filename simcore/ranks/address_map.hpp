// Where the worker keeps what. The addresses are fixed, so that pointers are the same on every run
// and an address tells whose memory it is.
//
// The kernel puts the executable at two thirds of the address space and libraries at its top, and may move
// each by up to an eighth of it. A map keeps clear of both.
#pragma once

#include "simcore/ranks/machine.hpp"

namespace mpisim {

constexpr std::size_t kKiB = 1024;
constexpr std::size_t kMiB = kKiB * kKiB;
constexpr std::size_t kGiB = kKiB * kMiB;
constexpr std::size_t kTiB = kKiB * kGiB;
constexpr std::size_t kHugePage = 2 * kMiB;

struct Range {
  Address begin = 0;
  Address end = 0;

  constexpr std::size_t size() const { return end - begin; }
  constexpr bool contains(Address address) const { return address - begin < size(); }
  bool contains(const void* pointer) const { return contains(reinterpret_cast<Address>(pointer)); }
  constexpr bool operator==(const Range&) const = default;
  std::byte* data() const { return reinterpret_cast<std::byte*>(begin); }
  Bytes bytes() const { return {data(), size()}; }
};

struct AddressMap {
  unsigned bits = 0;        // that addresses must have
  unsigned regionBits = 0;  // of the regions into which a heap with size classes is cut
  Range pageStock;
  Range bootHeap;
  Range stacks;
  Range engineHeap;
  // What mpisim keeps for a rank lies far from the program's own blocks, out of the way of its mistakes.
  Range shimHeap;
  Range rankHeap;
  Range parking;
  Range folded;
  Range mappedFiles;
  Range threadStacks;  // above the memory of AddressSanitizer
};

inline constexpr AddressMap kWideMap{
    .bits = 47,
    .regionBits = 37,
    .pageStock = {504 * kGiB, 512 * kGiB},
    .bootHeap = {512 * kGiB, 768 * kGiB},
    .stacks = {768 * kGiB, 1024 * kGiB},
    .engineHeap = {1024 * kGiB, 16896 * kGiB},
    .shimHeap = {16896 * kGiB, 32 * kTiB},
    .rankHeap = {32 * kTiB, 56 * kTiB},
    .parking = {56 * kTiB, 82 * kTiB},
    .folded = {82 * kTiB, 84 * kTiB},
    .mappedFiles = {84 * kTiB, 85 * kTiB},
    .threadStacks = {102 * kTiB, 111 * kTiB},
};

constexpr unsigned kFewestAddressBits = 39;

constexpr AddressMap narrowMap(unsigned bits) {
  const std::size_t unit = kGiB << (bits - kFewestAddressBits);
  const auto from = [unit](std::size_t begin, std::size_t end) { return Range{begin * unit, end * unit}; };
  return {
      .bits = bits,
      .regionBits = bits - 13,
      .pageStock = from(8, 12),
      .bootHeap = from(12, 16),
      .stacks = from(16, 28),
      .engineHeap = from(28, 84),
      .shimHeap = from(84, 124),
      .rankHeap = from(124, 252),
      .parking = from(252, 300),
      .folded = from(300, 324),
      .mappedFiles = from(324, 340),
      .threadStacks = from(408, 444),
  };
}

// Asks the kernel how far addresses go.
AddressMap widestMapThatFits();

// Works before any constructor has run.
[[gnu::always_inline]] inline const AddressMap& addressMap() {
  if constexpr (machine::kAddressesAreWide) return kWideMap;
  static constinit AddressMap chosen;
  if (chosen.bits == 0) [[unlikely]]
    chosen = widestMapThatFits();
  return chosen;
}

}  // namespace mpisim
