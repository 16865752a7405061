// What serves malloc for the ranks. A block stays at its address, and starts as zeros.
#pragma once

#include <memory>

#include "simcore/ranks/memory_image.hpp"
#include "simcore/ranks/this_rank.hpp"

namespace mpisim {

struct HeapImage {
  Ref<Image> head;
  ChunkImages chunks;
};

class RankHeap {
 public:
  // Spare bytes after each block. As with libc, writing one element too many harms no other block.
  static constexpr std::size_t kPadding = 8;

  virtual ~RankHeap() = default;

  // Null if there is no room.
  virtual void* allocate(RankId owner, std::size_t size, std::size_t alignment) = 0;
  // False if `block` is not the start of a live block.
  virtual bool release(void* block) = 0;
  // Changes the size of a live block, if that is possible without moving it.
  virtual bool resize(void* block, std::size_t size) = 0;
  // `address` must lie in kRankHeapSpace.
  virtual this_rank::Region regionAround(Address address) = 0;

  virtual std::size_t bytesToSave(RankId owner) const = 0;
  // Adds the rank's blocks to `fingerprint`; a heap that can restore them also fills `image`.
  virtual void save(RankId owner, const HeapImage* previous, HeapImage& image, Fingerprint& fingerprint) = 0;
  // An empty image frees all of the rank's blocks.
  virtual void restore(RankId owner, const HeapImage& image) = 0;
  // True if a fault at `address` was the heap's own doing, and the access can be tried again.
  virtual bool repair(Address /*address*/) { return false; }
};

// Fast and dense, with the blocks of all ranks side by side. It restores only the empty image.
std::unique_ptr<RankHeap> makeSharedHeap(int ranks);

// An arena for each rank, whose bytes depend only on the blocks that are live, not on how they came to
// be. `onDamage` is called, and must not return, when the program has overwritten its bookkeeping.
std::unique_ptr<RankHeap> makeCanonicalHeap(int ranks, ChunkedMemory::Tracking tracking, void (*onDamage)());

}  // namespace mpisim
