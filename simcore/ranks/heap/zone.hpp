// A stretch of addresses that holds blocks of one rank under `run`, side by side in the order of their
// making. A freed block keeps its place, and serves the next request of its size class.
//
// Small blocks are made a slab at a time, so that a table can tell the block at an address. Large ones are
// few, and are searched for.
#pragma once

#include <boost/container/small_vector.hpp>
#include <utility>
#include <vector>

#include "simcore/ranks/heap/size_classes.hpp"

namespace mpisim {

class alignas(2 * machine::kCacheLine) Zone {
 public:
  // Kept apart from the blocks, where a stray write of the program cannot reach it.
  struct Block {
    Address begin;
    Address site;  // in a free block, the number of the next
    std::uint64_t size : 40;
    std::uint64_t list : 8;  // twice its size class, and one more if it is aligned as far as its capacity
    std::uint64_t live : 1;
    std::uint64_t dense : 1;
    std::uint64_t resident : 1;  // of a large free block: it has kept its pages

    std::size_t capacity() const { return size_classes::sizeOf(list / 2); }
    Range whole() const { return {begin, begin + capacity()}; }
    Range used() const { return {begin, begin + size}; }
  };

  static unsigned listFor(std::size_t capacity, std::size_t alignment) {
    return 2 * size_classes::classFor(capacity, alignment) + (alignment > kUnit ? 1 : 0);
  }

  // Grows from one end of `room`, which is whole pages.
  Zone(RankId owner, Range room, bool downwards, bool large, Zone* older);

  RankId owner() const { return owner_; }
  Range used() const { return used_; }
  bool isLarge() const { return large_; }
  // Of the same rank and kind, and nearly full.
  Zone* older() const { return older_; }
  std::span<const Block> blocks() const { return {blocks_.data(), blocks_.size()}; }

  // Both return null if they have no such block.
  Block* reuse(unsigned list) {
    if (list >= firstFree_.size() || firstFree_[list] == 0) return nullptr;
    Block* block = blocks_.data() + firstFree_[list] - 1;
    firstFree_[list] = block->site;
    return block;
  }
  Block* extend(unsigned list);

  void retire(Block& block) {
    block.live = false;
    block.site = std::exchange(firstFree_[block.list], &block - blocks_.data() + 1);
  }

  Block* blockAround(Address address) {
    if (!used_.contains(address)) return nullptr;
    if (large_) return search(address);
    const Unit& unit = *(units_.data() + unitOf(address));
    const std::size_t index = (unit.offset + address % kUnit) * unit.reciprocal >> 32;
    return index < unit.count ? blocks_.data() + unit.first + index : nullptr;
  }

  void preferHugePages(Range range);

 private:
  using Number = std::uint32_t;
  // Slabs are made of these, and aligned to them.
  static constexpr std::size_t kUnit = kKiB;
  static constexpr std::size_t kLargestSlab = 32 * kKiB;

  struct Unit {
    Number first = 0;              // this and the next two describe its slab
    std::uint32_t reciprocal = 0;  // 2^32 over the blocks' capacity, rounded up
    std::uint16_t count = 0;
    std::uint16_t offset = 0;  // within the slab
  };

  std::size_t unitOf(Address address) const {
    return (downwards_ ? used_.end - 1 - address : address - used_.begin) / kUnit;
  }
  // Empty if there is no room.
  Range take(std::size_t size, std::size_t alignment);
  [[gnu::noinline]] Block* search(Address address);

  // Each message looks at these.
  Range used_;
  bool large_;
  bool downwards_;
  RankId owner_;
  boost::container::small_vector<Block, 2> blocks_;
  boost::container::small_vector<Unit, 7> units_;

  std::vector<Number> firstFree_;  // counted from 1
  Zone* older_;
  Range room_;
  Range mapped_;
  Range latestHuge_;
};

}  // namespace mpisim
