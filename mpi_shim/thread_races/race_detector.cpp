#include "mpi_shim/thread_races/race_detector.hpp"

#include <algorithm>
#include <tuple>

namespace mpisim::threads {
namespace {

constexpr std::size_t kPageBytes = PageBytes::kSize;

// All that races with the earlier access then races with the later one.
bool supersedes(MemoryUse later, MemoryUse earlier) { return later == MemoryUse::Write || later == earlier; }

void packAccess(const ThreadAccess& access, std::vector<std::uint64_t>& into) {
  into.insert(into.end(), {std::uint64_t{access.epoch.thread} << 32U | access.epoch.number,
                           Address{access.site} << 8U | static_cast<std::uint8_t>(access.use)});
}

ThreadAccess unpackAccess(WordReader& from) {
  const std::uint64_t epoch = from.next();
  const std::uint64_t rest = from.next();
  return {{static_cast<ThreadId>(epoch >> 32U), static_cast<std::uint32_t>(epoch)},
          rest >> 8U,
          static_cast<MemoryUse>(rest)};
}

}  // namespace

void RaceDetector::access(ThreadId thread, const shim::Stripe& bytes, MemoryUse use, Address site) {
  const ThreadAccess later{clocks.epochOf(thread), site, use};
  Address page = bytes.begin / kPageBytes;
  PageBytes inPage;
  bytes.forEachPiece([&](Range piece) {
    while (piece.begin < piece.end) {
      if (piece.begin / kPageBytes != page) {
        accessPage(std::exchange(page, piece.begin / kPageBytes), later, inPage);
        inPage.clear();
      }
      const Address end = std::min(piece.end, (page + 1) * kPageBytes);
      inPage.add(std::exchange(piece.begin, end) - page * kPageBytes, end - page * kPageBytes);
    }
  });
  if (!inPage.empty()) accessPage(page, later, inPage);
}

void RaceDetector::accessPage(Address page, const ThreadAccess& later, const PageBytes& bytes) {
  Page& entries = pages_[page];
  bool isKept = false;
  for (std::size_t next = 0; next < entries.size();) {
    Entry& entry = entries[next++];
    if (entry.access == later) {
      entry.bytes.add(bytes);
      isKept = true;
    } else if (!entry.bytes.mayMeet(bytes)) {
      continue;
    } else if (!clocks.knows(later.epoch.thread, entry.access.epoch)) {
      meet(page, entry, later, bytes);
    } else if (supersedes(later.use, entry.access.use)) {
      entry.bytes.remove(bytes);
      if (!entry.bytes.empty()) continue;
      entries[--next] = entries.back();
      entries.pop_back();
    }
  }
  if (isKept || later.use == MemoryUse::UnsureRead) return;
  Entry& entry = entries.emplace_back();
  entry.access = later;
  entry.bytes.add(bytes);
  ++entriesAdded_;
}

void RaceDetector::meet(Address page, const Entry& earlier, const ThreadAccess& later,
                        const PageBytes& bytes) {
  const bool isUnsure = later.use == MemoryUse::UnsureRead;
  const bool conflicts =
      !isUnsure && (earlier.access.use == MemoryUse::Write || later.use == MemoryUse::Write);
  const bool observes =
      earlier.access.use == MemoryUse::AtomicWrite && (later.use == MemoryUse::Read || isUnsure);
  const std::size_t shared = conflicts || observes ? earlier.bytes.firstSharedWith(bytes) : kPageBytes;
  if (shared == kPageBytes) return;
  const Address base = page * kPageBytes;
  if (observes) {
    return clocks.acquireAny(later.epoch.thread, {base, base + kPageBytes}, [&](Address object) {
      return bytes.has(object - base) && earlier.bytes.has(object - base);
    });
  }
  const bool isKnown = std::ranges::any_of(
      suspects_, [&](const DataRace& race) { return race.earlier == earlier.access && race.later == later; });
  if (!isKnown && suspects_.size() < kMostSuspects)
    suspects_.push_back({earlier.access, later, base + shared});
}

std::vector<DataRace> RaceDetector::takeRaces() {
  std::erase_if(suspects_, [&](const DataRace& race) {
    return clocks.knows(race.later.epoch.thread, race.earlier.epoch);
  });
  return std::exchange(suspects_, {});
}

void RaceDetector::forget(Range memory) {
  clocks.forget(memory);
  const Range numbers{memory.begin / kPageBytes, (memory.end + kPageBytes - 1) / kPageBytes};
  const auto forgetIn = [&](auto page) {
    const Address base = page->first * kPageBytes;
    PageBytes gone;
    gone.add(std::max(memory.begin, base) - base, std::min(memory.end - base, kPageBytes));
    for (Entry& entry : page.value()) entry.bytes.remove(gone);
    std::erase_if(page.value(), [](const Entry& entry) { return entry.bytes.empty(); });
  };
  if (numbers.size() > pages_.size()) {
    for (auto page = pages_.begin(); page != pages_.end(); ++page) {
      if (numbers.contains(page->first)) forgetIn(page);
    }
    return;
  }
  for (Address number = numbers.begin; number < numbers.end; ++number) {
    if (const auto page = pages_.find(number); page != pages_.end()) forgetIn(page);
  }
}

void RaceDetector::mergeEqualEntries(Page& page) {
  const auto key = [](const Entry& entry) {
    return std::tuple(entry.access.epoch, Address{entry.access.site}, static_cast<int>(entry.access.use));
  };
  if (!std::ranges::is_sorted(page, {}, key)) std::ranges::sort(page, {}, key);
  std::size_t kept = 0;
  for (const Entry& entry : page) {
    if (kept > 0 && page[kept - 1].access == entry.access) {
      page[kept - 1].bytes.add(entry.bytes);
    } else if (&page[kept++] != &entry) {
      page[kept - 1] = entry;
    }
  }
  page.resize(kept);
}

void RaceDetector::tidy(std::span<const ThreadId> parties) {
  if (hasSuspects()) return;
  ThreadClocks::Renumbering epochs(clocks, parties);
  for (auto page = pages_.begin(); page != pages_.end();) {
    std::erase_if(page.value(), [&](const Entry& entry) { return !epochs.keep(entry.access.epoch); });
    page = page->second.empty() ? pages_.erase(page) : std::next(page);
  }
  epochs.apply();
  entriesAdded_ = entriesKept_ = 0;
  for (auto page = pages_.begin(); page != pages_.end(); ++page) {
    for (Entry& entry : page.value()) entry.access.epoch = epochs.renumbered(entry.access.epoch);
    mergeEqualEntries(page.value());
    entriesKept_ += page->second.size();
  }
  // Going over the table takes as long as it has ever been large.
  if (pages_.bucket_count() > kFewestEntriesBetweenTidyings + 16 * pages_.size()) pages_.rehash(0);
}

void RaceDetector::pack(std::vector<std::uint64_t>& into) const {
  if (empty()) return;
  clocks.pack(into);
  std::vector<Address> numbers;
  for (const auto& page : pages_) numbers.push_back(page.first);
  std::ranges::sort(numbers);
  into.insert(into.end(), {suspects_.size(), numbers.size()});
  for (const DataRace& race : suspects_) {
    packAccess(race.earlier, into);
    packAccess(race.later, into);
    into.push_back(race.byte);
  }
  for (const Address number : numbers) {
    const Page& page = pages_.at(number);
    into.insert(into.end(), {number, page.size()});
    for (const Entry& entry : page) {
      packAccess(entry.access, into);
      entry.bytes.pack(into);
    }
  }
}

void RaceDetector::unpack(std::span<const std::uint64_t> words) {
  WordReader from(words);
  clocks.unpack(from);
  suspects_.resize(from.next());
  const std::size_t pages = from.next();
  for (DataRace& race : suspects_) race = {unpackAccess(from), unpackAccess(from), from.next()};
  pages_ = {};
  entriesAdded_ = entriesKept_ = 0;
  while (pages_.size() < pages) {
    Page& page = pages_[from.next()];
    page.resize(from.next());
    for (Entry& entry : page) {
      entry.access = unpackAccess(from);
      entry.bytes.unpack(from);
    }
    entriesKept_ += page.size();
  }
}

}  // namespace mpisim::threads
