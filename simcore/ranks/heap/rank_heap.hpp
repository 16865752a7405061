// What serves malloc for the ranks. A block stays at its address.
#pragma once

#include <memory>

#include "simcore/ranks/memory_image.hpp"
#include "simcore/ranks/this_rank.hpp"

namespace mpisim {

struct BlockRequest {
  std::size_t size = 0;
  std::size_t alignment = 0;
  std::uint8_t fill = 0;
  Address site = 0;
};

struct HeapImage {
  std::array<std::uint32_t, 3> root{};
  Ref<Image> head;
  ChunkImages chunks;
  Ref<Blob> latestFreed;
};

class RankHeap {
 public:
  // Spare bytes after each of the program's blocks. As with libc, one element too many harms no other block.
  static constexpr std::size_t kPadding = 8;

  virtual ~RankHeap() = default;

  // Null if there is no room.
  virtual void* allocate(RankId owner, const BlockRequest& request) = 0;
  // False if `block` is not the start of a live block, or not one of `caller`'s. The engine calls as -1.
  virtual bool release(RankId caller, Address block, Address site) = 0;
  // Changes the size of a live block, if it is `caller`'s and that is possible without moving it.
  virtual bool resize(RankId caller, Address block, const BlockRequest& request) = 0;
  // `address` must lie in this heap's space.
  virtual this_rank::Region regionAround(Address address) = 0;
  // For a rank that is about to run.
  virtual void prefetch(RankId /*owner*/) const {}
  // Memory of the rank's that the heap will never give back to the kernel.
  virtual Range lastingMemory(RankId /*owner*/) const { return {}; }
  // Ends the running rank, `owner`, if it is seen to have written outside its blocks.
  virtual void verify(RankId /*owner*/) {}

  virtual std::size_t bytesToSave(RankId owner) const = 0;
  // Adds the rank's blocks to `fingerprint`; a heap that can restore them also fills `image`.
  virtual void save(RankId owner, const HeapImage* previous, HeapImage& image, Fingerprint& fingerprint) = 0;
  // An empty image frees all of the rank's blocks.
  virtual void restore(RankId owner, const HeapImage& image) = 0;
  // True if a fault at `address` was the heap's own doing, and the access can be tried again.
  virtual bool repair(Address address) = 0;
};

// Only the program's blocks have sites, padding and a fill.
enum class HeapUser : std::uint8_t { Program, Shim };
inline Range spaceOf(HeapUser user) {
  return user == HeapUser::Program ? addressMap().rankHeap : addressMap().shimHeap;
}

struct HeapOptions {
  HeapUser user = HeapUser::Program;
  int ranks = 1;
  bool useFaults = true;
  int layouts = 0;  // of private heaps in different processes: ranks so far apart get the same addresses
};

// These two keep their bookkeeping out of the program's reach, and restore only the empty image.
// Dense, with the blocks of all ranks side by side.
std::unique_ptr<RankHeap> makeSharedHeap(const HeapOptions& options);
// For the program. Nothing is mapped between the blocks of two ranks, which costs each rank a few pages.
inline bool fitsPrivateHeaps(std::size_t ranks) {
  return ranks <= 4096 && addressMap().rankHeap.size() / ranks >= 256 * kMiB;
}
std::unique_ptr<RankHeap> makePrivateHeap(const HeapOptions& options);

// An arena for each rank, whose bytes depend only on the blocks that are live, not on how they came to be.
std::unique_ptr<RankHeap> makeCanonicalHeap(const HeapOptions& options);

// Real processes differ in the order of their blocks, as their MPI library has left different holes.
constexpr bool allocatesDownwards(RankId rank) { return rank % 2 == 1; }

}  // namespace mpisim
