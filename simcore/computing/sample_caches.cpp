#include "simcore/computing/sample_caches.hpp"

#include <algorithm>

namespace mpisim {

void SampleCaches::begin(const Core& core, const ResidentMemory& resident) {
  core_ = &core;
  resident_ = &resident;
  ++sample_;
  firstUses_.clear();
  fetches_ = {};
  crowded_ = {};
  scatter_ = 0;
  for (int level = 0; level < Core::kCaches; ++level)
    ways_[level] = std::max<std::uint64_t>((core.levels[level].bytes >> Core::kLineBits) / kLinesPerPage, 1);
}

// A prefetcher follows lines that are used one after another, or every second one.
bool SampleCaches::continuesStream(Line line) {
  const auto isRecent = [&](Line other) {
    const Entry& entry = entryOf(other);
    return entry.sample == sample_ &&
           static_cast<std::uint16_t>(fetches_[other % kLinesPerPage] - entry.lastUse) < ways_[0];
  };
  return std::ranges::any_of(std::array{1, -1, 2, -2},
                             [&](int step) { return isRecent(line - step) && isRecent(line - step - step); });
}

Transfer SampleCaches::fetch(Line line, int level) {
  if (level == 0) return {};
  crowded_.noteFetch(line % kLinesPerPage);
  return {.from = static_cast<std::uint8_t>(level),
          .prefetched = continuesStream(line),
          .crowdedAmong = crowded_.sharedAmong(line % kLinesPerPage)};
}

Transfer SampleCaches::firstFetch(Line line) {
  Transfer transfer = fetch(line, resident_->levelOf(line, *core_));
  const bool isScattered = transfer.from > 1 && !transfer.prefetched && transfer.crowdedAmong == 0;
  scatter_ += isScattered ? kOthersForAScatteredLine : -1;
  if (isScattered) transfer.from = std::min<int>(transfer.from, resident_->levelOfScattered(line, *core_));
  return transfer;
}

Transfer SampleCaches::refetch(Line line, unsigned rivals) {
  int level = 1;
  while (level < Core::kCaches && rivals >= ways_[level]) ++level;
  return fetch(line, level);
}

}  // namespace mpisim
