// A data segment that is too large to copy at each switch.
//
// Each rank's version is parked elsewhere, and the segment itself is inaccessible. A fault brings in
// the extent around it until the next switch, so a rank pays only for what it touches. Pages that
// ranks keep coming back to, typically scalars between two arrays, are copied in ahead of the fault.
#pragma once

#include <unordered_map>

#include "simcore/ranks/memory_image.hpp"

namespace mpisim {

class LargeSegment {
 public:
  // `place` is whole pages, read from a file up to `zerosBegin`.
  // Takes the parking that it needs from the start of `parking`.
  LargeSegment(Range place, Address zerosBegin, Range& parking, int ranks, bool exploring, bool useFaults);

  void enter(RankId rank);
  void leave();
  bool repair(Address address);
  // The kernel does not fault on the program's behalf, so this must come before handing it a pointer.
  void bringAllIn();

  // The rank must not have entered.
  void initialise(RankId rank);
  void discard(RankId rank);
  std::size_t bytesToSave(RankId rank) const;
  // Fills `chunks` only when exploring.
  void save(RankId rank, ChunkImages& chunks, Fingerprint& fingerprint);
  void restore(RankId rank, const ChunkImages& chunks) { tracked_[rank].restore(chunks); }

 private:
  struct Extent {
    Range range;
    bool present = false;
  };
  struct InitialPage {
    Address address;
    Ref<Blob> bytes;
  };

  Range parked(RankId rank, Range part) const;
  // Where `part` is parked for the rank that has entered, which is about to change it.
  Range checkOut(Range part);
  void rememberInitialPages(Address zerosBegin);
  std::vector<Extent>::iterator extentAround(Address address);
  void bringIn(Extent& extent);
  bool isFavourite(Address page);

  Range place_;
  Address parking_ = 0;
  std::size_t stride_ = 0;
  bool useFaults_;
  bool remaps_;  // extents move by changing the page tables, not by copying
  RankId rank_ = -1;
  std::vector<InitialPage> initial_;
  std::vector<Extent> extents_;  // ascending
  std::vector<Range> present_;
  std::vector<Range> favourites_;
  std::unordered_map<Address, unsigned> faults_;  // by parked page
  std::vector<ChunkedMemory> tracked_;            // by rank, when exploring
};

}  // namespace mpisim
