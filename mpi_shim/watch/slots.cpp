#include "mpi_shim/watch/slots.hpp"

#include <bitset>

#include "mpi_shim/watch/watch_index.hpp"

namespace mpisim::shim {
namespace {

// Slots by number, each at most once.
class SlotSet {
 public:
  void add(std::uint32_t slot) {
    if (listed_[slot]) return;
    listed_[slot] = true;
    list_[size_++] = static_cast<std::uint16_t>(slot);
  }
  bool has(std::uint32_t slot) const { return listed_[slot]; }
  std::span<const std::uint16_t> all() const { return {list_.data(), size_}; }
  std::uint32_t takeLast() {
    listed_[list_[--size_]] = false;
    return list_[size_];
  }

 private:
  std::size_t size_ = 0;
  std::bitset<AccessCode::kSlots> listed_;
  std::array<std::uint16_t, AccessCode::kSlots> list_{};
};

constinit SlotSet openSlots;
constinit SlotSet slotsWithRuns;
constinit bool rangesAreKept = false;
// A run's first access and stride. Its slot has the address that would come next.
constinit std::array<Accesses, AccessCode::kSlots> runs{};

std::size_t lengthOfRun(std::uint32_t slot) {
  const Accesses& run = runs[slot];
  if (run.stride == 0) return 1;
  return static_cast<std::ptrdiff_t>(hookArea.slots[slot].begin - run.first) / run.stride;
}

void deliverRun(std::uint32_t slot) {
  Accesses run = runs[slot];
  if (run.size == 0) return;
  run.count = lengthOfRun(slot);
  if (run.count == 1) run.stride = 0;
  runs[slot].size = 0;
  hookArea.slots[slot] = {};
  tellWatches(run, Watch::Told::InRuns);
}

// The slot of a run whose latest access is at `latest`. Its stride tells it from one that only allows a
// range.
AccessSlot slotAfter(Address latest, const Accesses& run, Range range) {
  if (run.stride == 0) return {.begin = latest, .length = 1, .stride = 1};
  const std::size_t room = run.stride > 0 ? range.end - run.size - latest : latest - range.begin;
  return {.begin = latest + run.stride,
          .stride = run.stride,
          .turns = static_cast<std::int64_t>(room) / std::abs(run.stride)};
}

void closeOpenSlots() {
  while (!openSlots.all().empty()) hookArea.slots[openSlots.takeLast()] = {};
}

void closeSlotsAround(Range range) {
  deliverOpenRuns();
  // Looking at a slot costs much less than opening it again, but not all open slots will be used again.
  constexpr std::size_t kLooksPerOpening = 32;
  static std::size_t looks = 0;
  if (++looks % kLooksPerOpening == 0 && openSlots.all().size() > kLooksPerOpening) return closeOpenSlots();
  for (const std::uint32_t number : openSlots.all()) {
    AccessSlot& slot = hookArea.slots[number];
    if (slot.begin < range.end && slot.begin + slot.length + AccessCode::kSizes.back() > range.begin)
      slot = {};
  }
}

void dropRecentRanges() {
  ++hookArea.ageOfValidRanges;
  rangesAreKept = false;
}

}  // namespace

void slots::allow(AccessCode code, Address address, Range range) {
  if (hookArea.slots[code.slot()].length != 0) {
    hookArea.recentRanges[code.writes][RecentRange::indexOf(address)] = {range.begin, range.end,
                                                                         hookArea.ageOfValidRanges};
    rangesAreKept = true;
  }
  if (slotsWithRuns.has(code.slot())) deliverRun(code.slot());
  openSlots.add(code.slot());
  hookArea.slots[code.slot()] = {range.begin, range.size() - AccessCode::kSizes[code.sizeIndex] + 1};
}

void slots::record(AccessCode code, const Accesses& access, Range range) {
  const std::uint32_t slot = code.slot();
  Accesses& run = runs[slot];
  const bool isSecond = run.size != 0 && run.site == access.site && lengthOfRun(slot) == 1 &&
                        run.first >= range.begin && run.first + run.size <= range.end;
  if (isSecond) {
    run.stride = static_cast<std::ptrdiff_t>(access.first - run.first);
  } else {
    // The next row of a grid is likely to be walked like the last.
    const std::ptrdiff_t stride = run.size != 0 && lengthOfRun(slot) > 2 ? run.stride : 0;
    deliverRun(slot);
    run = access;
    run.stride = stride;
  }
  openSlots.add(slot);
  slotsWithRuns.add(slot);
  hookArea.slots[slot] = slotAfter(access.first, run, range);
}

void deliverOpenRuns() {
  while (!slotsWithRuns.all().empty()) deliverRun(slotsWithRuns.takeLast());
}

void slots::closeBlock(Range block) {
  constexpr std::size_t kLargestVisited = 256 * RecentRange::kUnit;
  if (block.size() > kLargestVisited) dropRecentRanges();
  for (Address at = roundDown(block.begin, RecentRange::kUnit); rangesAreKept && at < block.end;
       at += RecentRange::kUnit) {
    for (auto& ranges : hookArea.recentRanges) ranges[RecentRange::indexOf(at)] = {};
  }
  closeSlotsAround(block);
}

void slots::closeAround(Range range) {
  dropRecentRanges();
  closeSlotsAround(range);
}

void slots::closeAll() {
  while (!slotsWithRuns.all().empty()) runs[slotsWithRuns.takeLast()].size = 0;
  closeOpenSlots();
  dropRecentRanges();
}

}  // namespace mpisim::shim
