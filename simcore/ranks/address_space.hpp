// Where the worker keeps what. The addresses are fixed, so that pointers are the same on every run
// and an address tells whose memory it is. Nothing is mapped before it is needed.
#pragma once

#include "simcore/base/random_bits.hpp"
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

constexpr Range kPageStockSpace{504 * kGiB, 512 * kGiB};
constexpr Range kBootHeapSpace{512 * kGiB, 768 * kGiB};
constexpr Range kStackSpace{768 * kGiB, 1024 * kGiB};
constexpr Range kEngineHeapSpace{1024 * kGiB, 16896 * kGiB};
// What mpisim keeps for a rank lies far from the program's own blocks, out of the way of its mistakes.
constexpr Range kShimHeapSpace{16896 * kGiB, 32 * kTiB};
constexpr Range kRankHeapSpace{32 * kTiB, 56 * kTiB};
constexpr Range kParkingSpace{56 * kTiB, 84 * kTiB};
constexpr Range kMappedFileSpace{84 * kTiB, 85 * kTiB};
constexpr Range kFoldedSpace{86 * kTiB, 88 * kTiB};

constexpr std::size_t roundDown(std::size_t value, std::size_t unit) { return value / unit * unit; }
constexpr std::size_t roundUp(std::size_t value, std::size_t unit) {
  return roundDown(value + unit - 1, unit);
}

constexpr Range widened(Range range, std::size_t unit = machine::kPageSize) {
  return {roundDown(range.begin, unit), roundUp(range.end, unit)};
}

// A number of pages' worth of bytes, below `limit`, by which a rank's memory is shifted. It stands in for the
// randomisation that makes addresses differ between real processes.
inline std::size_t scatter(RankId rank, std::size_t limit) {
  return roundDown(randomBits({rank, static_cast<std::int64_t>(limit)}) % limit, machine::kPageSize);
}

// Ends the job from anywhere, a signal handler included, and gives the user `reason`. Set by the worker.
inline void (*abandonJob)(const char* reason) = nullptr;
inline void (*onOutOfMemory)() = nullptr;
[[noreturn]] void runOutOfMemory();

namespace pages {

enum class Access : std::uint8_t { None, Read, ReadWrite };

// Both replace what was there with zeros. tryMap fails for more than the machine could ever supply.
bool tryMap(Range range);
void map(Range range, Access access = Access::ReadWrite);
void protect(Range range, Access access);
// Leaves the source unmapped.
void move(Range source, Address destination);
// Zeroes any range, and gives its whole pages back to the kernel.
void discard(Range range);
void preferHuge(Range range);
// Counts the times that memory has been mapped, protected or dropped.
inline std::uint64_t layoutChanges = 0;

}  // namespace pages

// Hands out the addresses of a range in order, and maps them as it goes.
class GrowingRegion {
 public:
  constexpr GrowingRegion() = default;
  constexpr explicit GrowingRegion(Range space)
      : begin_(space.begin), next_(begin_), mapped_(roundDown(begin_, machine::kPageSize)), end_(space.end) {}

  // Zeroed memory, or null. With `dense`, the caller expects all of it to be used.
  std::byte* take(std::size_t size, bool dense) {
    if (next_ + size > mapped_ && !grow(size, dense)) return nullptr;
    next_ += size;
    return reinterpret_cast<std::byte*>(next_ - size);
  }
  Range used() const { return {begin_, next_}; }

 private:
  bool grow(std::size_t size, bool dense);

  Address begin_ = 0;
  Address next_ = 0;
  Address mapped_ = 0;
  Address end_ = 0;
};

}  // namespace mpisim
