// A data segment that is too large to copy at each switch.
//
// Each rank's version is parked elsewhere, and the segment itself is inaccessible, so a rank pays only
// for what it touches. The first few faults of a turn each copy in one page. A page that is wanted again
// and again then stays accessible for a while, and is copied at each switch. Further faults mean that
// the rank is going through an array, and bring in a whole extent by changing the page tables.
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
    unsigned shortcuts = 0;  // how many more faults bring it in whole without trying single pages
  };
  struct Loan {
    Range page;
    std::uint64_t until = 0;  // a number of switches
    std::uint64_t term = 0;
  };
  struct InitialPage {
    Address address;
    Ref<Blob> bytes;
  };

  Range parked(RankId rank, Range part) const;
  // Where `part` is parked for the rank that has entered, which is about to change it.
  Range checkOut(Range part);
  void copyIn(Range part);
  void copyOut(Range part);
  void divideIntoExtents(int ranks, bool exploring);
  void rememberInitialPages(Address zerosBegin);
  void bringIn(std::size_t extent);
  void lend(Range page);

  Range place_;
  Address parking_ = 0;
  std::size_t stride_ = 0;
  bool useFaults_;
  bool remaps_;  // otherwise extents are copied too
  RankId rank_ = -1;
  std::uint64_t switches_ = 0;
  unsigned faultsThisTurn_ = 0;
  std::vector<InitialPage> initial_;
  std::vector<Extent> extents_;  // ascending
  std::vector<std::size_t> present_;
  std::vector<Loan> loans_;
  std::unordered_map<Address, Loan> latestLoans_;
  std::vector<ChunkedMemory> tracked_;  // by rank, when exploring
};

}  // namespace mpisim
