// Every variable with a fixed address that a rank must have for itself: globals, statics and
// thread-locals, of the program and of its libraries. Those of one rank at a time are in place.
#pragma once

#include "simcore/ranks/large_segment.hpp"
#include "simcore/ranks/library_data.hpp"
#include "simcore/ranks/program_layout.hpp"

namespace mpisim {

struct PrivateDataImage {
  Ref<Image> small;
  Ref<Image> libraries;
  std::vector<ChunkImages> large;
};

class PrivateData {
 public:
  struct Options {
    int ranks = 1;
    bool exploring = false;
    bool useFaults = true;
    Range bootHeap;  // what the libraries allocated before the ranks started
  };

  // Every rank starts from the values that the variables have now.
  PrivateData(const ProgramLayout& layout, const Options& options);

  RankId resident() const { return resident_; }
  void bringIn(RankId rank) {
    if (rank != resident_) exchange(rank);
  }
  void vacate();
  void prefetch(RankId rank) const {
    machine::prefetch(reinterpret_cast<Address>(smallOf(rank)), std::min(initialSmall_.size(), kKiB));
  }

  // Gives a new or discarded rank its starting values.
  void initialise(RankId rank);
  // Frees what is worth freeing.
  void discard(RankId rank);
  std::size_t bytesToSave(RankId rank) const;
  void save(RankId rank, const PrivateDataImage* previous, PrivateDataImage& image, Fingerprint& fingerprint);
  void restore(RankId rank, const PrivateDataImage& image);

  bool repair(Address address);
  void exposeToKernel();
  void prepareFork();

 private:
  void addSmall(Range range);
  void addSegment(const DataSegment& segment, const Options& options, Range& parking);
  void exchange(RankId rank);
  void vacateIfResident(RankId rank) {
    if (rank == resident_) vacate();
  }
  std::byte* smallOf(RankId rank) const { return parkedSmall_.data() + rank * initialSmall_.size(); }

  RankId resident_ = -1;
  int* errno_;
  // Small ranges are copied at each switch, to and from one row for each rank.
  std::vector<Range> small_;
  std::vector<std::byte> initialSmall_;
  Range parkedSmall_;
  std::vector<LargeSegment> large_;
  LibraryData libraries_;
  std::vector<LibraryData::Changes> libraryChanges_;
};

}  // namespace mpisim
