// The heap of everything but the ranks. libc's allocator cannot serve, as its state changes with the rank.
#pragma once

#include "simcore/base/prefetch.hpp"
#include "simcore/ranks/heap/class_regions.hpp"

namespace mpisim {

class EngineHeap {
 public:
  constexpr EngineHeap() {
    for (unsigned index = 0; index < size_classes::kCount; ++index) {
      classes_[index].size = size_classes::sizeOf(index);
    }
  }

  // Null if there is no room.
  void* allocate(std::size_t size, std::size_t alignment = size_classes::kAlignment) {
    if (size > size_classes::kLargest || alignment > size_classes::kLargest) return nullptr;
    SizeClass& sizeClass = classes_[size_classes::classFor(size, alignment)];
    FreeBlock* block = sizeClass.free;
    if (!block || sizeClass.size >= kLarge) return allocateRarely(sizeClass);
    sizeClass.free = block->next;
    prefetchLines(reinterpret_cast<Address>(sizeClass.free));
    bytesInUse_ += sizeClass.size;
    return block;
  }

  void release(void* block) {
    SizeClass& sizeClass = classes_[classAt(block)];
    bytesInUse_ -= sizeClass.size;
    auto* freed = static_cast<FreeBlock*>(block);
    if (sizeClass.size >= kLarge) retire(freed, sizeClass);
    freed->next = sizeClass.free;
    sizeClass.free = freed;
  }

  std::size_t sizeOf(const void* block) const { return classes_[classAt(block)].size; }
  std::size_t bytesInUse() const { return bytesInUse_; }

 private:
  struct FreeBlock {
    FreeBlock* next;
    bool resident;
  };
  struct SizeClass {
    FreeBlock* free = nullptr;
    std::size_t size = 0;
    GrowingRegion fresh;
    bool reused = false;
  };

  // Large free blocks keep their pages up to a total, so that big messages do not fault each time.
  // The sizes that a growing vector leaves behind are never asked for again, and keep none.
  static constexpr std::size_t kLarge = kMiB;
  static constexpr std::size_t kMostRetained = 256 * kMiB;

  std::size_t classAt(const void* block) const {
    const std::size_t index =
        ClassRegions::indexAt(addressMap().engineHeap, reinterpret_cast<Address>(block));
    const bool hasRuns =
        ClassRegions::indexAt(addressMap().engineHeap, addressMap().engineHeap.end) > size_classes::kCount;
    return hasRuns && index >= size_classes::kCount ? regions_.labelOf(index) : index;
  }

  void findRoom(SizeClass& sizeClass) {
    const auto index = static_cast<std::uint16_t>(&sizeClass - classes_.data());
    const Range used = sizeClass.fresh.used();
    const bool isFirst = used.begin == 0 && sizeClass.size < ClassRegions::regionSize();
    const Range room = isFirst ? ClassRegions::firstOf(addressMap().engineHeap, index)
                               : regions_.takeRun(addressMap().engineHeap, sizeClass.size, sizeClass.size,
                                                  2 * used.size(), index);
    if (room.size() > 0) sizeClass.fresh = GrowingRegion(room);
  }

  [[gnu::noinline]] void* allocateRarely(SizeClass& sizeClass) {
    void* block = sizeClass.free;
    if (block) {
      sizeClass.reused = true;
      if (sizeClass.free->resident) retained_ -= sizeClass.size;
      sizeClass.free = sizeClass.free->next;
    } else {
      if (!sizeClass.fresh.hasRoomFor(sizeClass.size)) findRoom(sizeClass);
      block = sizeClass.fresh.take(sizeClass.size, true);
    }
    if (block) bytesInUse_ += sizeClass.size;
    return block;
  }

  [[gnu::noinline]] void retire(FreeBlock* block, const SizeClass& sizeClass) {
    const std::size_t size = sizeClass.size;
    const bool resident = sizeClass.reused && retained_ + size <= kMostRetained;
    if (resident) {
      retained_ += size;
    } else {
      pages::discard({reinterpret_cast<Address>(block), reinterpret_cast<Address>(block) + size});
    }
    block->resident = resident;
  }

  std::size_t bytesInUse_ = 0;
  std::size_t retained_ = 0;
  std::array<SizeClass, size_classes::kCount> classes_;
  ClassRegions regions_;
};

inline constinit EngineHeap engineHeap;

}  // namespace mpisim
