#include "simcore/ranks/large_segment.hpp"

#include <sys/syscall.h>

#include <algorithm>

namespace mpisim {
namespace {

using machine::pageSize;
using pages::Access;

// Remapping is quickest between addresses that lie alike within the span of one page table.
constexpr std::size_t kPageTableSpan = 2 * kMiB;
// Each parked extent may take one of the kernel's 65,530 mappings.
constexpr std::size_t kMostRemappedExtents = 16384;
constexpr int kMostRemappingRanks = 4096;
constexpr std::size_t kLargestCopiedExtent = 64 * kKiB;

constexpr unsigned kMostLoansOfATurn = 4;
constexpr std::size_t kMostLoans = 16;
constexpr unsigned kShortcuts = 8;
constexpr std::uint64_t kCopiesWorthAFault = 32;
constexpr std::uint64_t kLongestLoan = 1024;

}  // namespace

LargeSegment::LargeSegment(Range place, Address zerosBegin, Range& parking, int ranks, bool exploring,
                           bool useFaults)
    : place_(place),
      useFaults_(useFaults),
      remaps_(place.size() > kLargestCopiedExtent && ranks <= kMostRemappingRanks) {
  const std::size_t unit = remaps_ ? kPageTableSpan : pageSize();
  stride_ = roundUp(place.size(), unit);
  parking_ = roundUp(parking.begin, unit) + place.begin % unit;
  parking.begin = parking_ + ranks * stride_;
  if (parking.begin > parking.end) {
    refuseIfMapIsTooNarrow();
    runOutOfMemory();
  }
  pages::map({parking_, parking.begin});

  rememberInitialPages(zerosBegin);
  pages::map(place, Access::None);

  divideIntoExtents(ranks, exploring);
  for (RankId rank = 0; exploring && rank < ranks; ++rank) {
    const Range home = parked(rank, place);
    tracked_.emplace_back(home.begin, ChunkedMemory::Tracking::Told).growTo(home.end);
  }
}

void LargeSegment::divideIntoExtents(int ranks, bool exploring) {
  std::size_t size = place_.size();
  Address origin = place_.begin;
  if (useFaults_ && !remaps_) {
    size = kLargestCopiedExtent;
  } else if (useFaults_) {
    // When exploring, extents are also the unit in which changes are noticed.
    size = roundUp(size / (kMostRemappedExtents / ranks),
                   exploring ? ChunkedMemory::kChunkSize : kPageTableSpan);
    if (!exploring) origin = roundDown(origin, kPageTableSpan);
  }
  for (Address begin = origin; begin < place_.end; begin += size) {
    extents_.push_back({{std::max(begin, place_.begin), std::min(begin + size, place_.end)}});
  }
}

void LargeSegment::rememberInitialPages(Address zerosBegin) {
  // Reading the pages that nothing has touched yet would fault on each of them.
  std::vector<unsigned char> resident(place_.size() / pageSize(), 1);
  machine::systemCall(SYS_mincore, place_.begin, place_.size(), resident.data());
  for (std::size_t index = 0; index < resident.size(); ++index) {
    const Range page{place_.begin + index * pageSize(), place_.begin + (index + 1) * pageSize()};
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

void LargeSegment::copyIn(Range part) { std::memcpy(part.data(), checkOut(part).data(), part.size()); }

void LargeSegment::copyOut(Range part) {
  // Writing would commit memory for a rank that never used it.
  std::byte* home = parked(rank_, part).data();
  if (std::memcmp(home, part.data(), part.size()) != 0) std::memcpy(home, part.data(), part.size());
}

void LargeSegment::enter(RankId rank) {
  rank_ = rank;
  faultsThisTurn_ = 0;
  for (const Loan& loan : loans_) copyIn(loan.page);
  if (!useFaults_) bringAllIn();
}

void LargeSegment::leave() {
  ++switches_;
  std::erase_if(loans_, [&](const Loan& loan) {
    copyOut(loan.page);
    if (loan.until < switches_) pages::protect(loan.page, Access::None);
    return loan.until < switches_;
  });
  for (const std::size_t index : present_) {
    const Range range = extents_[index].range;
    if (remaps_) {
      pages::move(range, parked(rank_, range).begin);
      pages::map(range, Access::None);
    } else {
      copyOut(range);
      pages::protect(range, Access::None);
    }
    extents_[index].present = false;
  }
  present_.clear();
  rank_ = -1;
}

void LargeSegment::bringIn(std::size_t extent) {
  const Range range = extents_[extent].range;
  std::erase_if(loans_, [&](const Loan& loan) {
    if (range.contains(loan.page.begin)) copyOut(loan.page);
    return range.contains(loan.page.begin);
  });
  if (remaps_) {
    pages::move(checkOut(range), range.begin);
  } else {
    pages::protect(range, Access::ReadWrite);
    copyIn(range);
  }
  extents_[extent].present = true;
  present_.push_back(extent);
}

void LargeSegment::bringAllIn() {
  for (std::size_t index = 0; index < extents_.size(); ++index) {
    if (!extents_[index].present) bringIn(index);
  }
}

void LargeSegment::lend(Range page) {
  Loan& loan = latestLoans_[page.begin];
  const bool soonAgain = loan.page.size() > 0 && switches_ <= loan.until + kCopiesWorthAFault;
  const std::uint64_t term = soonAgain ? std::clamp(2 * loan.term, kCopiesWorthAFault, kLongestLoan) : 0;
  loan = {page, switches_ + term, term};
  loans_.push_back(loan);
  pages::protect(page, Access::ReadWrite);
  copyIn(page);
}

bool LargeSegment::repair(Address address) {
  if (rank_ < 0 || !place_.contains(address)) return false;
  const auto extent = std::partition_point(extents_.begin(), extents_.end(),
                                           [&](const Extent& each) { return each.range.end <= address; });
  const auto onLoan = [&](const Loan& loan) { return loan.page.contains(address); };
  if (extent->present || std::any_of(loans_.begin(), loans_.end(), onLoan)) return false;

  const bool hasRoom = ++faultsThisTurn_ <= kMostLoansOfATurn && loans_.size() < kMostLoans;
  if (hasRoom && extent->shortcuts == 0) {
    lend({roundDown(address, pageSize()), roundDown(address, pageSize()) + pageSize()});
  } else {
    extent->shortcuts = extent->shortcuts > 0 ? extent->shortcuts - 1 : kShortcuts;
    bringIn(extent - extents_.begin());
  }
  return true;
}

void LargeSegment::initialise(RankId rank) {
  for (const InitialPage& page : initial_) {
    const Range home = parked(rank, {page.address, page.address + pageSize()});
    if (!tracked_.empty()) tracked_[rank].touch(home);
    std::memcpy(home.data(), page.bytes->storage(), pageSize());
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
