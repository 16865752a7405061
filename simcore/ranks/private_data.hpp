// Every variable with a fixed address that a rank must have for itself: globals, statics and
// thread-locals, of the program and of its libraries. Those of one rank at a time are in place.
#pragma once

#include "simcore/base/prefetch.hpp"
#include "simcore/ranks/large_segment.hpp"
#include "simcore/ranks/library_data.hpp"
#include "simcore/ranks/program_layout.hpp"
#include "simcore/ranks/small_data.hpp"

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
    std::vector<Range> bootMemory;  // what was allocated for the ranks before they started
  };

  // Every rank starts from the values that the variables have now.
  PrivateData(const ProgramLayout& layout, const Options& options);

  void bringIn(RankId rank) {
    if (rank != resident_) exchange(rank);
  }
  void vacate();
  void prefetchTables(RankId rank) const { prefetchObject(libraryChanges_[rank]); }
  void prefetch(RankId rank) const { small_.prefetch(rank); }

  // Gives a new or discarded rank its starting values.
  void initialise(RankId rank);
  // Frees what is worth freeing.
  void discard(RankId rank);
  std::size_t bytesToSave(RankId rank) const;
  void save(RankId rank, const PrivateDataImage* previous, PrivateDataImage& image, Fingerprint& fingerprint);
  void restore(RankId rank, const PrivateDataImage& image);

  bool repair(Address address);
  void exposeToKernel();
  void unprotectLibraries() { libraries_.unprotect(); }
  void prepareFork();

 private:
  // Returns the ranges that are left over.
  std::vector<Range> addLargeSegments(const ProgramLayout& layout, const Options& options);
  void exchange(RankId rank);
  void withdrawAllButSmall();
  void vacateIfResident(RankId rank) {
    if (rank == resident_) vacate();
  }

  RankId resident_ = -1;
  int* errno_;
  Range parking_ = addressMap().parking;  // what is not yet taken
  std::vector<LargeSegment> large_;
  SmallData small_;
  LibraryData libraries_;
  std::vector<LibraryData::Changes> libraryChanges_;
};

}  // namespace mpisim
