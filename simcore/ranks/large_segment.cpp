#include "simcore/ranks/large_segment.hpp"

#include <sys/syscall.h>

#include <algorithm>

namespace mpisim {
namespace {

using machine::kPageSize;
using pages::Access;

// Remapping is quickest between addresses that lie alike within the span of one page table.
constexpr std::size_t kPageTableSpan = 2 * kMiB;
// Each parked extent may take one of the kernel's 65,530 mappings.
constexpr std::size_t kMostRemappedExtents = 16384;
constexpr int kMostRemappingRanks = 4096;
constexpr std::size_t kMostFavourites = 8;
constexpr unsigned kFaultsOfAFavourite = 3;

}  // namespace

LargeSegment::LargeSegment(Range place, Address zerosBegin, Range& parking, int ranks, bool exploring,
                           bool useFaults)
    : place_(place),
      useFaults_(useFaults),
      remaps_(place.size() > 64 * kKiB && ranks <= kMostRemappingRanks) {
  const std::size_t unit = remaps_ ? kPageTableSpan : kPageSize;
  stride_ = roundUp(place.size(), unit);
  parking_ = roundUp(parking.begin, unit) + place.begin % unit;
  parking.begin = parking_ + ranks * stride_;
  if (parking.begin > parking.end) runOutOfMemory();
  pages::map({parking_, parking.begin});

  rememberInitialPages(zerosBegin);
  pages::map(place, Access::None);

  std::size_t extentSize = place.size();
  if (useFaults && !remaps_) {
    extentSize = place.size() > 64 * kKiB ? 4 * kPageSize : kPageSize;
  } else if (useFaults && exploring) {
    // Extents are also the unit in which changes are noticed.
    extentSize = roundUp(place.size() / (kMostRemappedExtents / ranks), ChunkedMemory::kChunkSize);
    extentSize = std::max(extentSize, ChunkedMemory::kChunkSize);
  }
  for (Address begin = place.begin; begin < place.end; begin += extentSize) {
    extents_.push_back({{begin, std::min(begin + extentSize, place.end)}});
  }
  for (RankId rank = 0; exploring && rank < ranks; ++rank) {
    const Range home = parked(rank, place);
    tracked_.emplace_back(home.begin, ChunkedMemory::Tracking::Told).growTo(home.end);
  }
}

void LargeSegment::rememberInitialPages(Address zerosBegin) {
  // Reading the pages that nothing has touched yet would fault on each of them.
  std::vector<unsigned char> resident(place_.size() / kPageSize, 1);
  machine::systemCall(SYS_mincore, place_.begin, place_.size(), resident.data());
  for (std::size_t index = 0; index < resident.size(); ++index) {
    const Range page{place_.begin + index * kPageSize, place_.begin + (index + 1) * kPageSize};
    if ((page.begin < zerosBegin || resident[index] & 1) && !allZero(page.bytes())) {
      initial_.push_back({page.begin, Blob::copyOf(page.bytes())});
    }
  }
}

Range LargeSegment::parked(RankId rank, Range part) const {
  const Address begin = parking_ + rank * stride_ + (part.begin - place_.begin);
  return {begin, begin + part.size()};
}

Range LargeSegment::checkOut(Range part) {
  const Range home = parked(rank_, part);
  if (!tracked_.empty()) tracked_[rank_].touch(home);
  return home;
}

void LargeSegment::enter(RankId rank) {
  rank_ = rank;
  for (const Range& page : favourites_) std::memcpy(page.data(), checkOut(page).data(), kPageSize);
  if (!useFaults_) bringAllIn();
}

void LargeSegment::leave() {
  for (const Range& page : favourites_) std::memcpy(parked(rank_, page).data(), page.data(), kPageSize);
  for (const Range& range : present_) {
    const Range home = parked(rank_, range);
    if (remaps_) {
      pages::move(range, home.begin);
    } else if (std::memcmp(home.data(), range.data(), range.size()) != 0) {
      std::memcpy(home.data(), range.data(), range.size());
    }
    remaps_ ? pages::map(range, Access::None) : pages::protect(range, Access::None);
    extentAround(range.begin)->present = false;
  }
  present_.clear();
  rank_ = -1;
}

std::vector<LargeSegment::Extent>::iterator LargeSegment::extentAround(Address address) {
  const auto found = std::partition_point(extents_.begin(), extents_.end(),
                                          [&](const Extent& extent) { return extent.range.end <= address; });
  return found != extents_.end() && found->range.contains(address) ? found : extents_.end();
}

void LargeSegment::bringIn(Extent& extent) {
  const Range home = checkOut(extent.range);
  if (remaps_) {
    pages::move(home, extent.range.begin);
  } else {
    pages::protect(extent.range, Access::ReadWrite);
    std::memcpy(extent.range.data(), home.data(), home.size());
  }
  extent.present = true;
  present_.push_back(extent.range);
}

void LargeSegment::bringAllIn() {
  for (Extent& extent : extents_) {
    if (!extent.present) bringIn(extent);
  }
}

bool LargeSegment::isFavourite(Address page) {
  if (favourites_.size() == kMostFavourites) return false;
  if (faults_.size() > 65536) faults_.clear();
  // Counted for each rank apart: that every rank fills an array once says nothing.
  return ++faults_[parked(rank_, {page, page}).begin] == kFaultsOfAFavourite;
}

bool LargeSegment::repair(Address address) {
  auto extent = extentAround(address);
  if (rank_ < 0 || extent == extents_.end() || extent->present) return false;
  const Range page{roundDown(address, kPageSize), roundDown(address, kPageSize) + kPageSize};
  if (!isFavourite(page.begin)) {
    bringIn(*extent);
    return true;
  }
  const Range whole = extent->range;
  extent = extents_.erase(extent);
  if (page.end < whole.end) extent = extents_.insert(extent, {{page.end, whole.end}});
  if (whole.begin < page.begin) extents_.insert(extent, {{whole.begin, page.begin}});
  favourites_.push_back(page);
  pages::protect(page, Access::ReadWrite);
  std::memcpy(page.data(), checkOut(page).data(), kPageSize);
  return true;
}

void LargeSegment::initialise(RankId rank) {
  for (const InitialPage& page : initial_) {
    const Range home = parked(rank, {page.address, page.address + kPageSize});
    if (!tracked_.empty()) tracked_[rank].touch(home);
    std::memcpy(home.data(), page.bytes->storage(), kPageSize);
  }
}

void LargeSegment::discard(RankId rank) {
  tracked_.empty() ? pages::discard(parked(rank, place_)) : tracked_[rank].restore({});
}

std::size_t LargeSegment::bytesToSave(RankId rank) const {
  return tracked_.empty() ? place_.size() : tracked_[rank].touchedBytes();
}

void LargeSegment::save(RankId rank, ChunkImages& chunks, Fingerprint& fingerprint) {
  if (tracked_.empty()) {
    fingerprint.add(Fingerprint::of(parked(rank, place_).bytes()));
  } else {
    tracked_[rank].capture(parked(rank, place_).end, chunks);
    addChunks(fingerprint, chunks);
  }
}

}  // namespace mpisim
