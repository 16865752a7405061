#include "simcore/ranks/private_data.hpp"

#include <algorithm>
#include <cerrno>

#include "simcore/ranks/rank_process.hpp"
#include "simcore/ranks/rank_threads.hpp"

namespace mpisim {
namespace {

using machine::pageSize;

constexpr std::size_t kMostPagesCopied = 3;

std::vector<Range> systemVariables(const ProgramLayout& layout, std::vector<Range> ranges) {
  for (const LoadedFile& file : layout.files()) {
    if (file.system) ranges.insert(ranges.end(), file.variables.begin(), file.variables.end());
  }
  return ranges;
}

template <class T>
Range rangeOf(T& variable) {
  return {reinterpret_cast<Address>(&variable), reinterpret_cast<Address>(&variable + 1)};
}

}  // namespace

PrivateData::PrivateData(const ProgramLayout& layout, const Options& options)
    : errno_(&errno),
      small_(addLargeSegments(layout, options), options.ranks, parking_),
      libraries_(systemVariables(layout, options.bootMemory), options.useFaults),
      libraryChanges_(options.ranks) {}

std::vector<Range> PrivateData::addLargeSegments(const ProgramLayout& layout, const Options& options) {
  std::vector<Range> small{rangeOf(this_rank::mpiState), rangeOf(this_rank::libcState),
                           rangeOf(this_rank::threads)};
  for (const LoadedFile& file : layout.files()) {
    small.push_back(file.threadLocals);
    if (file.system) continue;
    for (const DataSegment& segment : file.variables) {
      if (segment.size() <= kMostPagesCopied * pageSize()) {
        small.push_back(segment);
        continue;
      }
      // The first page has the libraries' entry points and the instruction counter, which all ranks need.
      const Range middle{roundUp(segment.begin + 1, pageSize()), roundDown(segment.end, pageSize())};
      small.insert(small.end(), {{segment.begin, middle.begin}, {middle.end, segment.end}});
      large_.emplace_back(middle, segment.zerosBegin, parking_, options.ranks, options.exploring,
                          options.useFaults);
    }
  }
  *errno_ = 0;
  return small;
}

inline void PrivateData::withdrawAllButSmall() {
  // The engine's by now; a suspended rank keeps its own on its stack. A store would stall the copy that
  // follows.
  if (*errno_ != 0) *errno_ = 0;
  for (LargeSegment& segment : large_) segment.leave();
  libraries_.withdraw(libraryChanges_[resident_]);
}

void PrivateData::vacate() {
  if (resident_ < 0) {
    LibraryData::Changes byTheEngine;
    libraries_.withdraw(byTheEngine);
    return;
  }
  withdrawAllButSmall();
  small_.takeOut(resident_);
  resident_ = -1;
}

void PrivateData::exchange(RankId rank) {
  if (resident_ >= 0) [[likely]] {
    withdrawAllButSmall();
    small_.exchange(resident_, rank);
  } else {
    vacate();
    small_.putIn(rank);
  }
  for (LargeSegment& segment : large_) segment.enter(rank);
  libraries_.apply(libraryChanges_[rank]);
  resident_ = rank;
}

void PrivateData::initialise(RankId rank) {
  vacateIfResident(rank);
  small_.initialise(rank);
  for (LargeSegment& segment : large_) segment.initialise(rank);
}

void PrivateData::discard(RankId rank) {
  vacateIfResident(rank);
  libraryChanges_[rank] = LibraryData::Changes();
  for (LargeSegment& segment : large_) segment.discard(rank);
}

std::size_t PrivateData::bytesToSave(RankId rank) const {
  std::size_t bytes = small_.rowOf(rank).size() + libraryChanges_[rank].size() * sizeof(LibraryData::Line);
  for (const LargeSegment& segment : large_) bytes += segment.bytesToSave(rank);
  return bytes;
}

void PrivateData::save(RankId rank, const PrivateDataImage* previous, PrivateDataImage& image,
                       Fingerprint& fingerprint) {
  vacateIfResident(rank);
  image.small = Image::capture(small_.rowOf(rank).bytes(), previous ? previous->small.get() : nullptr);
  image.libraries = Image::capture(std::as_bytes(std::span(libraryChanges_[rank])),
                                   previous ? previous->libraries.get() : nullptr);
  fingerprint.add(image.small->fingerprint()).add(image.libraries->fingerprint());
  for (LargeSegment& segment : large_) segment.save(rank, image.large.emplace_back(), fingerprint);
}

void PrivateData::restore(RankId rank, const PrivateDataImage& image) {
  vacateIfResident(rank);
  image.small->restore(small_.rowOf(rank).data());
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
