// Ranges of addresses and their pages. Nothing is mapped before it is needed.
#pragma once

#include "simcore/base/random_bits.hpp"
#include "simcore/ranks/address_map.hpp"

namespace mpisim {

constexpr std::size_t roundDown(std::size_t value, std::size_t unit) { return value / unit * unit; }
constexpr std::size_t roundUp(std::size_t value, std::size_t unit) {
  return roundDown(value + unit - 1, unit);
}

inline Range widened(Range range, std::size_t unit = machine::pageSize()) {
  return {roundDown(range.begin, unit), roundUp(range.end, unit)};
}

// A number of pages' worth of bytes, below `limit`, by which a rank's memory is shifted. It stands in for the
// randomisation that makes addresses differ between real processes.
inline std::size_t scatter(RankId rank, std::size_t limit) {
  return roundDown(randomBits({rank, static_cast<std::int64_t>(limit)}) % limit, machine::pageSize());
}

// Ends the job from anywhere, a signal handler included, and gives the user `reason`. Set by the worker.
inline void (*abandonJob)(const char* reason) = nullptr;
inline void (*onOutOfMemory)() = nullptr;
[[noreturn]] void runOutOfMemory();
// For a request that has found no room. Refuses the job if a narrow map is to blame, and not the request.
void refuseIfMapIsTooNarrow(std::size_t bytes = 0);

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
void avoidHuge(Range range);
// Counts the times that memory has been mapped, protected or dropped.
inline std::uint64_t layoutChanges = 0;

}  // namespace pages

// Hands out the addresses of a range in order, and maps them as it goes.
class GrowingRegion {
 public:
  constexpr GrowingRegion() = default;
  explicit GrowingRegion(Range space)
      : begin_(space.begin),
        next_(begin_),
        mapped_(roundDown(begin_, machine::pageSize())),
        end_(space.end) {}

  // Zeroed memory, or null. With `dense`, the caller expects all of it to be used.
  std::byte* take(std::size_t size, bool dense) {
    if (next_ + size > mapped_ && !grow(size, dense)) return nullptr;
    next_ += size;
    return reinterpret_cast<std::byte*>(next_ - size);
  }
  bool hasRoomFor(std::size_t size) const { return size <= end_ - next_; }
  Range used() const { return {begin_, next_}; }

 private:
  bool grow(std::size_t size, bool dense);

  Address begin_ = 0;
  Address next_ = 0;
  Address mapped_ = 0;
  Address end_ = 0;
};

}  // namespace mpisim
