// A stretch of addresses that holds blocks of one rank under `run`, side by side in the order of their
// making. A freed block keeps its place, and serves the next request of its size class.
#pragma once

#include <cstring>
#include <vector>

#include "simcore/ranks/heap/size_classes.hpp"

namespace mpisim {

class Zone {
 public:
  // Kept apart from the blocks, where a stray write of the program cannot reach it.
  struct Block {
    Address begin;
    std::uint64_t size : 40;
    std::uint64_t list : 8;  // twice its size class, and one more if it is aligned as far as its capacity
    std::uint64_t live : 1;
    std::uint64_t dense : 1;
    std::uint64_t resident : 1;  // of a large free block: it has kept its pages
    Address site;                // in a free block, the number of the next

    std::size_t capacity() const { return size_classes::sizeOf(list / 2); }
    Range whole() const { return {begin, begin + capacity()}; }
    Range used() const { return {begin, begin + size}; }
  };

  // In front of a small block stands its number. That is only a hint, which saves a search if it is intact.
  using Number = std::uint32_t;

  static unsigned listFor(std::size_t capacity, std::size_t alignment) {
    return 2 * size_classes::classFor(capacity, alignment) + (alignment > size_classes::kAlignment ? 1 : 0);
  }

  // Grows from one end of `room`.
  Zone(RankId owner, Range room, bool downwards, bool large);

  RankId owner() const { return owner_; }
  bool isLarge() const { return large_; }
  std::vector<Block>& blocks() { return blocks_; }

  // Both return null if they have no such block.
  Block* reuse(unsigned list) {
    if (list >= firstFree_.size() || firstFree_[list] == 0) return nullptr;
    Block& block = blocks_[firstFree_[list] - 1];
    firstFree_[list] = block.site;
    return &block;
  }
  Block* extend(unsigned list);

  void retire(Block& block) {
    if (block.list >= firstFree_.size()) addLists(block.list + 1);
    block.live = false;
    block.site = std::exchange(firstFree_[block.list], &block - blocks_.data() + 1);
  }

  Block* blockAround(Address address) {
    if (!used_.contains(address)) return nullptr;
    if (!large_) {
      Number hint = 0;
      std::memcpy(&hint, reinterpret_cast<const void*>(address - sizeof hint), sizeof hint);
      if (hint < blocks_.size() && blocks_[hint].begin == address) return &blocks_[hint];
    }
    return blocks_[lastFound_].used().contains(address) ? &blocks_[lastFound_] : search(address);
  }

  void preferHugePages(Range range);

  Zone* older = nullptr;  // of the same rank and kind, and nearly full

 private:
  Block* search(Address address);
  bool mapAround(Range range);
  void addLists(std::size_t count);

  Range used_;
  std::vector<Block> blocks_;
  Number lastFound_ = 0;
  bool large_;
  bool downwards_;
  RankId owner_;
  std::vector<Number> firstFree_;  // counted from 1
  Range room_;
  Range mapped_;
  Range latestHuge_;
};

}  // namespace mpisim
