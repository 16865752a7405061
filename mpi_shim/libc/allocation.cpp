// The malloc family. Who asks decides the heap of a new block; its address tells the heap of an old one.
#include <malloc.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "mpi_shim/libc/boot_heap.hpp"
#include "mpi_shim/libc/process.hpp"
#include "simcore/ranks/engine_heap.hpp"

namespace mpisim::libc {
namespace {

using size_classes::kAlignment;
using this_rank::Storage;

constinit GrowingRegion bootRegion(kBootHeapSpace);
// The loader's tables belong to the whole process, whoever makes it load something.
constinit Range loader;

[[gnu::noinline]] void* allocateAtBoot(std::size_t size, std::size_t alignment, const void* caller) {
  loader = loaderCode();
  const bool shared = loader.contains(caller) || mpisimCode().contains(caller);
  return shared ? engineHeap.allocate(size, alignment) : boot_heap::allocate(size, alignment);
}

[[gnu::always_inline]] inline void* allocate(std::size_t size, std::size_t alignment, const void* caller) {
  void* block = nullptr;
  if (runningAsRank && !loader.contains(caller)) {
    block = this_rank::allocate(size, alignment);
  } else {
    block = boot_heap::open ? allocateAtBoot(size, alignment, caller) : engineHeap.allocate(size, alignment);
  }
  if (!block) errno = ENOMEM;
  return block;
}

[[noreturn]] void rejectBlock(const void* block) {
  const bool freed = this_rank::regionAround(block).storage == Storage::FreedHeap;
  this_rank::crash(freed ? CrashCause::DoubleFree : CrashCause::InvalidFree, SIGABRT);
}

std::size_t sizeOf(const void* block) {
  if (kEngineHeapSpace.contains(block)) return engineHeap.sizeOf(block);
  if (kBootHeapSpace.contains(block)) return static_cast<const std::size_t*>(block)[-1];
  const this_rank::Region region = this_rank::regionAround(block);
  if (region.storage != Storage::Heap || region.begin != reinterpret_cast<Address>(block)) rejectBlock(block);
  return region.end - region.begin;
}

[[gnu::always_inline]] inline void release(void* block) {
  if (kEngineHeapSpace.contains(block)) {
    engineHeap.release(block);
  } else if (kRankHeapSpace.contains(block)) {
    if (!this_rank::release(block)) rejectBlock(block);
  } else if (block && runningAsRank && !kBootHeapSpace.contains(block)) {
    rejectBlock(block);
  }
}

void* reallocate(void* block, std::size_t size, const void* caller) {
  if (!block) return allocate(size, kAlignment, caller);
  const std::size_t oldSize = sizeOf(block);
  void* moved = nullptr;
  if (size > 0) {
    const bool ofEngine = kEngineHeapSpace.contains(block);
    if (ofEngine ? size <= oldSize : kRankHeapSpace.contains(block) && this_rank::resize(block, size))
      return block;
    moved = ofEngine ? engineHeap.allocate(size) : allocate(size, kAlignment, caller);
    if (!moved) return nullptr;
    std::memcpy(moved, block, std::min(size, oldSize));
  }
  release(block);
  return moved;
}

void* allocateAligned(std::size_t size, std::size_t alignment, const void* caller) {
  return allocate(size, std::bit_ceil(std::clamp(alignment, kAlignment, kTiB)), caller);
}

}  // namespace

void* boot_heap::allocate(std::size_t size, std::size_t alignment) {
  if (size > kBootHeapSpace.size()) return nullptr;
  const std::byte* room = bootRegion.take(roundUp(size, kAlignment) + alignment, false);
  if (!room) return nullptr;
  auto* block = reinterpret_cast<std::size_t*>(roundUp(reinterpret_cast<Address>(room) + 1, alignment));
  block[-1] = size;
  return block;
}

Range boot_heap::used() { return bootRegion.used(); }

MPISIM_INTERPOSE void* malloc(std::size_t size) noexcept {
  return allocate(size, kAlignment, __builtin_return_address(0));
}

MPISIM_INTERPOSE void free(void* block) noexcept { release(block); }

MPISIM_INTERPOSE void* calloc(std::size_t count, std::size_t size) noexcept {
  std::size_t total = 0;
  if (__builtin_mul_overflow(count, size, &total)) total = SIZE_MAX;
  void* block = allocate(total, kAlignment, __builtin_return_address(0));
  // The other heaps hand out only zeros.
  if (kEngineHeapSpace.contains(block)) std::memset(block, 0, total);
  return block;
}

MPISIM_INTERPOSE void* realloc(void* block, std::size_t size) noexcept {
  return reallocate(block, size, __builtin_return_address(0));
}

MPISIM_INTERPOSE void* memalign(std::size_t alignment, std::size_t size) noexcept {
  return allocateAligned(size, alignment, __builtin_return_address(0));
}

MPISIM_INTERPOSE void* aligned_alloc(std::size_t alignment, std::size_t size) noexcept {
  return allocateAligned(size, alignment, __builtin_return_address(0));
}

MPISIM_INTERPOSE int posix_memalign(void** result, std::size_t alignment, std::size_t size) noexcept {
  if (!std::has_single_bit(alignment) || alignment < sizeof(void*)) return EINVAL;
  void* block = allocateAligned(size, alignment, __builtin_return_address(0));
  if (!block) return ENOMEM;
  *result = block;
  return 0;
}

MPISIM_INTERPOSE void* valloc(std::size_t size) noexcept {
  return allocateAligned(size, machine::kPageSize, __builtin_return_address(0));
}

MPISIM_INTERPOSE void* pvalloc(std::size_t size) noexcept {
  return allocateAligned(roundUp(size, machine::kPageSize), machine::kPageSize, __builtin_return_address(0));
}

MPISIM_INTERPOSE std::size_t malloc_usable_size(void* block) noexcept { return block ? sizeOf(block) : 0; }

}  // namespace mpisim::libc
