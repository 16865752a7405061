// The caches during one sample.
//
// Lines at the same offset in their pages compete for the same sets of every cache, and a cache has room for
// one of them for each page of its size. So a line's level follows from how many of its rivals have been
// fetched since it was last used. That gives the misses of capacity and of conflict in one look-up.
#pragma once

#include <utility>

#include "simcore/computing/crowded_sets.hpp"
#include "simcore/computing/resident_memory.hpp"

namespace mpisim {

// What one access moves between the levels. Level 0 moves nothing.
struct Transfer {
  std::uint8_t from = 0;
  std::uint8_t writtenBackTo = 0;
  bool prefetched = false;
  std::uint8_t crowdedAmong = 0;  // sets; see CrowdedSets
};

class SampleCaches {
 public:
  void begin(const Core& core, const ResidentMemory& resident);

  // Without `kExact`, the caches change as they should but the answer means nothing.
  template <bool kExact>
  Transfer access(Line line, bool writes) {
    Entry& entry = entryOf(line);
    std::uint16_t& fetches = fetches_[line % kLinesPerPage];
    Transfer transfer;
    if (entry.sample != sample_) {
      if (firstUses_.size() == kMostLines) return {};
      if (kExact) transfer = firstFetch(line);
      firstUses_.push_back(line);
      entry = {line, sample_, ++fetches, transfer.from};
    } else if (const unsigned rivals = static_cast<std::uint16_t>(fetches - entry.lastUse);
               rivals >= ways_[0]) {
      if (kExact) transfer = refetch(line, rivals);
      entry.source = transfer.from;
      ++fetches;
    }
    entry.lastUse = fetches;
    if (writes) transfer.writtenBackTo = std::exchange(entry.source, 0);
    if (transfer.writtenBackTo != 0) transfer.crowdedAmong = crowded_.sharedAmong(line % kLinesPerPage);
    return transfer;
  }

  std::span<const Line> firstUses() const { return firstUses_; }
  // Whether many of them were far away, and no part of a stream.
  bool wereScattered() const { return scatter_ > 0; }

 private:
  static constexpr int kLinesPerPage = CrowdedSets::kSets;
  static constexpr int kOthersForAScatteredLine = 3;
  static constexpr std::size_t kEntries = 1 << 15;
  static constexpr std::size_t kMostLines = kEntries / 4 * 3;

  struct Entry {
    Line line = 0;
    std::uint32_t sample = 0;
    std::uint16_t lastUse = 0;
    std::uint8_t source = 0;  // until the line is written
  };

  // A free one, if the line has none.
  Entry& entryOf(Line line) {
    constexpr std::size_t kStep = 4099;
    std::size_t index = (line / kLinesPerPage * 0x9e3779b97f4a7c15 >> 48) + line;
    while (entries_[index % kEntries].sample == sample_ && entries_[index % kEntries].line != line)
      index += kStep;
    return entries_[index % kEntries];
  }
  Transfer fetch(Line line, int level);
  Transfer firstFetch(Line line);
  Transfer refetch(Line line, unsigned rivals);
  bool continuesStream(Line line);

  const Core* core_ = nullptr;
  const ResidentMemory* resident_ = nullptr;
  std::uint32_t sample_ = 0;
  CrowdedSets crowded_;
  int scatter_ = 0;
  std::array<std::uint64_t, Core::kCaches> ways_{};
  std::array<std::uint16_t, kLinesPerPage> fetches_{};
  std::vector<Line> firstUses_;
  std::array<Entry, kEntries> entries_{};
};

}  // namespace mpisim
