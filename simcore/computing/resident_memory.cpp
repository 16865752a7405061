#include "simcore/computing/resident_memory.hpp"

#include <algorithm>
#include <bit>

#include "simcore/base/random_bits.hpp"

namespace mpisim {
namespace {

constexpr std::uint64_t kFewestGranules = 48;

}  // namespace

ResidentMemory::History& ResidentMemory::historyFor(const Core& core) {
  if (history_) return *history_;
  history_ = std::make_unique<History>();
  for (int level = 0; level < Core::kCaches; ++level) {
    Cache& cache = history_->caches[level];
    const std::uint64_t lines = core.levels[level].bytes >> Core::kLineBits;
    cache.granuleBits = static_cast<int>(std::bit_width(lines / kFewestGranules | 1)) - 1;
    cache.capacity = lines >> cache.granuleBits;
  }
  return *history_;
}

bool ResidentMemory::Cache::isBeyondFrontier(Line line) const {
  const auto next = std::ranges::lower_bound(frontiers, line);
  return next != frontiers.begin() && next[-1] >> granuleBits == line >> granuleBits;
}

bool ResidentMemory::Cache::holds(Line line, std::uint64_t bytes, std::uint64_t bytesInUse) const {
  if (bytesInUse <= bytes) return true;
  if (std::ranges::binary_search(sorted, line >> granuleBits) && !isBeyondFrontier(line)) return true;
  // What the samples have not yet filled holds some of what they have not yet seen.
  const std::uint64_t seen = sorted.size() << granuleBits << Core::kLineBits;
  return scrambled(line) * ((bytesInUse - seen) >> 8) < (bytes - seen) << 8;
}

void ResidentMemory::Cache::noteUse(std::size_t count, const auto& lineAt) {
  std::vector<std::uint64_t> latest;
  std::vector<std::uint64_t> kept;
  std::vector<Line> reached;
  const auto keep = [&](std::uint64_t granule) {
    const auto place = std::ranges::lower_bound(kept, granule);
    if (place != kept.end() && *place == granule) return false;
    kept.insert(place, granule);
    latest.push_back(granule);
    return true;
  };
  while (count > 0 && latest.size() < capacity) {
    const Line line = lineAt(--count);
    if (keep(line >> granuleBits) &&
        (!std::ranges::binary_search(sorted, line >> granuleBits) || isBeyondFrontier(line)))
      reached.push_back(line);
  }
  for (std::size_t i = 0; i < latestFirst.size() && latest.size() < capacity; ++i) keep(latestFirst[i]);
  std::ranges::sort(reached);
  frontiers = std::move(reached);
  sorted = std::move(kept);
  latestFirst = std::move(latest);
}

int ResidentMemory::levelOf(Line line, const Core& core) const {
  static constinit const Caches kEmpty{};
  const Caches& caches = history_ ? history_->caches : kEmpty;
  int level = 0;
  while (level < Core::kCaches && !caches[level].holds(line, core.levels[level].bytes, bytesInUse_)) ++level;
  return level;
}

void ResidentMemory::noteUse(std::span<const Line> lines, const Core& core) {
  if (lines.empty() && !history_) return;
  for (Cache& cache : historyFor(core).caches)
    cache.noteUse(lines.size(), [&](std::size_t index) { return lines[index]; });
}

int ResidentMemory::sweep(Line first, std::uint64_t lines, const Core& core) {
  int level = std::max(levelOf(first, core), levelOf(first + lines - 1, core));
  while (level < Core::kCaches && lines << Core::kLineBits > core.levels[level].bytes) ++level;
  // Noting a short one takes longer than the copy itself, so those are sampled too.
  constexpr std::int64_t kAlwaysNoted = 64;
  constexpr std::uint64_t kLinesForOneNoted = 32'768;
  History& history = historyFor(core);
  if (++history.sweeps > kAlwaysNoted && randomBits({history.sweeps}) % kLinesForOneNoted >= lines)
    return level;
  for (Cache& cache : history.caches) {
    cache.noteUse((lines >> cache.granuleBits) + 2, [&](std::size_t index) {
      return first + std::min<std::uint64_t>(index << cache.granuleBits, lines - 1);
    });
  }
  return level;
}

}  // namespace mpisim
