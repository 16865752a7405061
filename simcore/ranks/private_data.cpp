#include "simcore/ranks/private_data.hpp"

#include <algorithm>
#include <cerrno>

#include "simcore/ranks/rank_process.hpp"

namespace mpisim {
namespace {

using machine::kPageSize;

constexpr std::size_t kLargestCopiedSegment = 3 * kPageSize;

std::vector<Range> systemVariables(const ProgramLayout& layout, Range bootHeap) {
  std::vector<Range> ranges;
  if (bootHeap.size() > 0) ranges.push_back(bootHeap);
  for (const LoadedFile& file : layout.files()) {
    if (file.system) ranges.insert(ranges.end(), file.variables.begin(), file.variables.end());
  }
  return ranges;
}

template <class T>
Range rangeOf(T& variable) {
  return {reinterpret_cast<Address>(&variable), reinterpret_cast<Address>(&variable + 1)};
}

// Most ranges are a few words, for which calling memcpy costs more than the copy.
[[gnu::always_inline]] inline void copyRange(std::byte* to, const std::byte* from, std::size_t size) {
  if (size == sizeof(void*)) {
    std::memcpy(to, from, sizeof(void*));
  } else if (size == sizeof this_rank::libcState) {
    std::memcpy(to, from, sizeof this_rank::libcState);
  } else {
    std::memcpy(to, from, size);
  }
}

}  // namespace

PrivateData::PrivateData(const ProgramLayout& layout, const Options& options)
    : errno_(&errno),
      libraries_(systemVariables(layout, options.bootHeap), options.useFaults),
      libraryChanges_(options.ranks) {
  *errno_ = 0;
  Range parking = kParkingSpace;
  addSmall(rangeOf(this_rank::mpiState));
  addSmall(rangeOf(this_rank::libcState));
  for (const LoadedFile& file : layout.files()) {
    addSmall(file.threadLocals);
    if (file.system) continue;
    for (const DataSegment& segment : file.variables) addSegment(segment, options, parking);
  }
  initialSmall_.resize(roundUp(initialSmall_.size(), machine::kCacheLine));
  parkedSmall_ = {parking.begin, parking.begin + roundUp(options.ranks * initialSmall_.size(), kPageSize)};
  if (parkedSmall_.end > parking.end) runOutOfMemory();
  pages::map(parkedSmall_);
  pages::preferHuge(parkedSmall_);
}

void PrivateData::addSmall(Range range) {
  if (range.size() == 0) return;
  small_.push_back(range);
  initialSmall_.insert(initialSmall_.end(), range.data(), range.data() + range.size());
}

void PrivateData::addSegment(const DataSegment& segment, const Options& options, Range& parking) {
  if (segment.size() <= kLargestCopiedSegment) return addSmall(segment);
  // The first page has the libraries' entry points and the instruction counter, which all ranks need.
  const Range middle{roundUp(segment.begin + 1, kPageSize), roundDown(segment.end, kPageSize)};
  addSmall({segment.begin, middle.begin});
  addSmall({middle.end, segment.end});
  large_.emplace_back(middle, segment.zerosBegin, parking, options.ranks, options.exploring,
                      options.useFaults);
}

void PrivateData::vacate() {
  if (resident_ < 0) {
    LibraryData::Changes byTheEngine;
    libraries_.withdraw(byTheEngine);
    return;
  }
  *errno_ = 0;  // the engine's by now; a suspended rank keeps its own on its stack
  std::byte* parked = smallOf(resident_);
  for (const Range& range : small_) {
    copyRange(parked, range.data(), range.size());
    parked += range.size();
  }
  for (LargeSegment& segment : large_) segment.leave();
  libraries_.withdraw(libraryChanges_[resident_]);
  resident_ = -1;
}

void PrivateData::exchange(RankId rank) {
  vacate();
  const std::byte* parked = smallOf(rank);
  for (const Range& range : small_) {
    copyRange(range.data(), parked, range.size());
    parked += range.size();
  }
  for (LargeSegment& segment : large_) segment.enter(rank);
  libraries_.apply(libraryChanges_[rank]);
  resident_ = rank;
}

void PrivateData::initialise(RankId rank) {
  vacateIfResident(rank);
  std::memcpy(smallOf(rank), initialSmall_.data(), initialSmall_.size());
  for (LargeSegment& segment : large_) segment.initialise(rank);
}

void PrivateData::discard(RankId rank) {
  vacateIfResident(rank);
  libraryChanges_[rank] = LibraryData::Changes();
  for (LargeSegment& segment : large_) segment.discard(rank);
}

std::size_t PrivateData::bytesToSave(RankId rank) const {
  std::size_t bytes = initialSmall_.size() + libraryChanges_[rank].size() * sizeof(LibraryData::Line);
  for (const LargeSegment& segment : large_) bytes += segment.bytesToSave(rank);
  return bytes;
}

void PrivateData::save(RankId rank, const PrivateDataImage* previous, PrivateDataImage& image,
                       Fingerprint& fingerprint) {
  vacateIfResident(rank);
  image.small =
      Image::capture({smallOf(rank), initialSmall_.size()}, previous ? previous->small.get() : nullptr);
  image.libraries = Image::capture(std::as_bytes(std::span(libraryChanges_[rank])),
                                   previous ? previous->libraries.get() : nullptr);
  fingerprint.add(image.small->fingerprint()).add(image.libraries->fingerprint());
  for (LargeSegment& segment : large_) segment.save(rank, image.large.emplace_back(), fingerprint);
}

void PrivateData::restore(RankId rank, const PrivateDataImage& image) {
  vacateIfResident(rank);
  image.small->restore(smallOf(rank));
  libraryChanges_[rank].resize(image.libraries->size() / sizeof(LibraryData::Line));
  image.libraries->restore(reinterpret_cast<std::byte*>(libraryChanges_[rank].data()));
  for (std::size_t index = 0; index < large_.size(); ++index) large_[index].restore(rank, image.large[index]);
}

bool PrivateData::repair(Address address) {
  return std::any_of(large_.begin(), large_.end(),
                     [&](LargeSegment& each) { return each.repair(address); }) ||
         libraries_.repair(address);
}

void PrivateData::exposeToKernel() {
  for (LargeSegment& segment : large_) segment.bringAllIn();
}

void PrivateData::prepareFork() {
  vacate();
  libraries_.prepareFork();
}

}  // namespace mpisim
