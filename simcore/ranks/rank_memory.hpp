// All the memory of the ranks: their stacks, variables and heaps.
#pragma once

#include "simcore/base/seldom.hpp"
#include "simcore/ranks/fiber_host.hpp"
#include "simcore/ranks/heap/swapped_heap.hpp"
#include "simcore/ranks/private_data.hpp"
#include "simcore/ranks/stacks.hpp"
#include "simcore/ranks/thread_images.hpp"

namespace mpisim {

struct MemoryImage {
  Ref<Image> stack;
  std::vector<ThreadStackImage> threadStacks;
  PrivateDataImage data;
  HeapImage programHeap;
  HeapImage shimHeap;
};

class RankMemory {
 public:
  RankMemory(const ProgramLayout& layout, const FiberHostOptions& options);

  const ProgramLayout& layout() const { return layout_; }
  Stacks& stacks() { return stacks_; }
  PrivateData& data() { return data_; }
  RankHeap& programHeap() { return *programHeap_; }
  RankHeap& shimHeap() { return *shimHeap_; }
  RankHeap& heapAround(Address address) {
    return addressMap().shimHeap.contains(address) ? *shimHeap_ : *programHeap_;
  }

  // All that the ranks have at the same addresses, but for the stack.
  void bringIn(RankId rank) {
    data_.bringIn(rank);
    if (seldom(swappedHeap_ != nullptr)) swappedHeap_->bringIn(rank);
  }
  // For a rank that is about to run.
  [[gnu::always_inline]] void prefetch(RankId rank) const {
    stacks_.prefetch(rank);
    data_.prefetch(rank);
    (swappedHeap_ != nullptr ? swappedHeap_ : programHeap_.get())->prefetch(rank);
  }
  // Where that finds its addresses, if the ranks share a stack.
  void prefetchTables(RankId rank) const {
    stacks_.prefetchTables(rank);
    data_.prefetchTables(rank);
    if (swappedHeap_ != nullptr) swappedHeap_->prefetchTables(rank);
  }

  // Frees all that a rank has.
  void clear(RankId rank);
  std::size_t bytesToSave(RankId rank) const;
  // The program's own: blocks, variables, and the stack down to that pointer, if it is the rank's.
  std::size_t bytesInUse(RankId rank, Address stackPointer) const;
  // The rank's stack must be in; it is saved from `stackPointer` up.
  void save(RankId rank, Address stackPointer, const MemoryImage* previous, MemoryImage& image,
            Fingerprint& fingerprint);
  void restore(RankId rank, const MemoryImage& image);

  // True if a fault at `address` was the host's own doing, and the access can be tried again.
  bool repair(Address address);

  this_rank::Region regionAround(RankId rank, Address address) {
    if (addressMap().stacks.contains(address)) {
      const Range stack = stacks_.whole(rank);
      if (!stack.contains(address)) return {};
      return {this_rank::Storage::Stack, stack.begin, stack.end};
    }
    return isInHeap(address) ? heapAround(address).regionAround(address) : layout_.segmentAround(address);
  }
  bool staysInPlace(Address address) const;

 private:
  static bool isInHeap(Address address) {
    return addressMap().rankHeap.contains(address) || addressMap().shimHeap.contains(address);
  }

  const ProgramLayout& layout_;
  Stacks stacks_;
  std::unique_ptr<RankHeap> programHeap_;
  std::unique_ptr<RankHeap> shimHeap_;
  SwappedHeap* swappedHeap_;  // the same, or null
  PrivateData data_;
};

}  // namespace mpisim
