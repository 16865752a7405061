#include "simcore/explore/state_table.hpp"

#include <algorithm>
#include <utility>

namespace mpisim {
namespace {

constexpr std::size_t kMostEntries = 1U << 24U;
constexpr std::size_t kSharedEntries = 1U << 22U;

}  // namespace

std::optional<std::uint64_t> StateTable::find(const Fingerprint& key) const {
  const std::size_t mask = entries_.size() - 1;
  for (std::size_t way = 0; way < kWays; ++way) {
    const Entry& entry = entries_[(key.low + way) & mask];
    const std::uint64_t count = entry.count;
    if (count == 0) break;
    if ((entry.low ^ count) == key.low && (entry.high ^ count) == key.high) return count - 1;
  }
  return std::nullopt;
}

void StateTable::insert(const Fingerprint& key, std::uint64_t schedules) {
  if (!shared_ && ++used_ > entries_.size() / 4 && entries_.size() < kMostEntries)
    resize(entries_.size() * 4, false);
  const std::size_t mask = entries_.size() - 1;
  Entry* smallest = &entries_[key.low & mask];
  for (std::size_t way = 1; way < kWays && smallest->count != 0; ++way) {
    Entry& entry = entries_[(key.low + way) & mask];
    if (entry.count < smallest->count) smallest = &entry;
  }
  const std::uint64_t count = schedules + 1;
  smallest->low = key.low ^ count;
  smallest->high = key.high ^ count;
  smallest->count = count;
}

void StateTable::share() {
  if (!shared_) resize(std::max(entries_.size(), kSharedEntries), true);
}

void StateTable::resize(std::size_t entries, bool shared) {
  const SharedArray<Entry> old = std::exchange(entries_, SharedArray<Entry>(entries, shared));
  shared_ = shared;
  used_ = 0;
  for (std::size_t i = 0; i < old.size(); ++i) {
    const std::uint64_t count = old[i].count;
    if (count != 0) insert({old[i].low ^ count, old[i].high ^ count}, count - 1);
  }
}

}  // namespace mpisim
