// The malloc family, and operator new. Who asks decides the heap of a new block; its address tells the heap
// of an old one.
#include <malloc.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <new>

#include "mpi_shim/libc/boot_memory.hpp"
#include "mpi_shim/libc/process.hpp"
#include "mpi_shim/libc/redirections.hpp"
#include "mpi_shim/misuse/freed_buffers.hpp"
#include "simcore/ranks/heap/engine_heap.hpp"
#include "simcore/ranks/heap/sanitizer_heap.hpp"
#include "simcore/ranks/unset_memory.hpp"

namespace mpisim::libc {
namespace {

using size_classes::kAlignment;
using this_rank::Storage;

// The loader's tables belong to the whole process, whoever makes it load something.
constinit Range loader;
constinit Range ownCode;
// Set while libc makes blocks whose size depends on the environment, which must not move the program's.
bool changingEnvironment = false;

enum class Contents : std::uint8_t { Unset, Zeros };

Address addressOf(const void* pointer) { return reinterpret_cast<Address>(pointer); }
bool isOfRank(const void* block) {
  return addressMap().rankHeap.contains(block) || addressMap().shimHeap.contains(block);
}

[[gnu::noinline]] Address siteOfMpiCall() {
  const std::vector<Address> stack = this_rank::backtrace();
  return stack.empty() ? 0 : stack.front();
}

// A block from MPI_Alloc_mem or MPI_Win_allocate belongs to the line that calls those.
Address siteOf(const void* caller) { return ownCode.contains(caller) ? siteOfMpiCall() : addressOf(caller); }

// These are jumps, so that the sanitizer finds the program's frames above its own.
[[gnu::noinline]] void* allocateFromSanitizer(std::size_t size, std::size_t alignment,
                                              Contents contents) noexcept {
  if (contents == Contents::Zeros) return __interceptor_calloc(size, 1);
  return alignment > kAlignment ? __interceptor_memalign(alignment, size) : __interceptor_malloc(size);
}

// mpisim's own blocks are not the program's leaks.
[[gnu::noinline]] void* allocateUnreported(std::size_t size, std::size_t alignment) {
  void* block = allocateFromSanitizer(size, alignment, Contents::Unset);
  if (block == nullptr) return nullptr;
  __lsan_ignore_object(block);
  return std::memset(block, 0, size);
}

// Without faults to do it lazily, filling would commit memory that the program may never use.
std::uint8_t fillFor(std::size_t size, Address site) {
  return size > 16 * kMiB && this_rank::hasOwnProcess ? 0 : this_rank::unsetFillFor(site);
}

[[gnu::noinline]] void* allocateOutsideProgram(std::size_t size, std::size_t alignment, const void* caller) {
  if (boot_memory::open) {
    loader = loaderCode();
    const bool shared = loader.contains(caller) || mpisimCode().contains(caller);
    if (!shared) return boot_memory::allocate(boot_memory::Part::Libraries, size, alignment);
  }
  if (runningAsRank && !loader.contains(caller)) return this_rank::allocateForShim(size, alignment);
  return engineHeap.allocate(size, alignment);
}

[[gnu::cold]] void noteLackOfRoom(std::size_t size, std::size_t alignment) {
  refuseIfMapIsTooNarrow(std::max(size, alignment));
  errno = ENOMEM;
}

[[gnu::always_inline]] inline void* allocate(std::size_t size, std::size_t alignment, const void* caller,
                                             Contents contents = Contents::Unset) {
  if (hasSanitizer()) [[unlikely]]
    return runningAsRank ? allocateFromSanitizer(size, alignment, contents)
                         : allocateUnreported(size, alignment);
  void* block = nullptr;
  if (runningAsRank && !loader.contains(caller) && !changingEnvironment) {
    const Address site = siteOf(caller);
    block = this_rank::allocate(size, alignment, contents == Contents::Unset ? fillFor(size, site) : 0, site);
  } else {
    block = allocateOutsideProgram(size, alignment, caller);
    // The other heaps hand out only zeros.
    if (contents == Contents::Zeros && addressMap().engineHeap.contains(block)) std::memset(block, 0, size);
  }
  if (!block) noteLackOfRoom(size, alignment);
  return block;
}

[[noreturn, gnu::noinline]] void rejectBlock(const void* block) {
  const this_rank::Region region = this_rank::regionAround(block);
  const bool freed = region.storage == Storage::FreedHeap;
  this_rank::crash(freed ? CrashCause::DoubleFree : CrashCause::InvalidFree, SIGABRT, {}, region);
}

std::size_t sizeOf(const void* block) {
  if (hasSanitizer()) return __interceptor_malloc_usable_size(const_cast<void*>(block));
  if (addressMap().engineHeap.contains(block)) return engineHeap.sizeOf(block);
  if (addressMap().bootHeap.contains(block)) return boot_memory::sizeOf(block);
  const this_rank::Region region = this_rank::regionAround(block);
  if (region.storage == Storage::Heap && region.begin == addressOf(block)) return region.end - region.begin;
  this_rank::verifyHeap();  // damage hides blocks
  rejectBlock(block);
}

[[gnu::always_inline]] inline void release(void* block, const void* caller) {
  if (hasSanitizer()) [[unlikely]] {
    __interceptor_free(block);
  } else if (addressMap().engineHeap.contains(block)) {
    engineHeap.release(block);
  } else if (isOfRank(block)) {
    if (runningAsRank && addressMap().rankHeap.contains(block)) shim::beforeFreeing(block, caller);
    if (!this_rank::release(block, addressMap().rankHeap.contains(block) ? siteOf(caller) : 0))
      rejectBlock(block);
  } else if (block && runningAsRank && !addressMap().bootHeap.contains(block)) {
    rejectBlock(block);
  }
}

bool resize(void* block, std::size_t size, const void* caller) {
  if (addressMap().engineHeap.contains(block)) return size <= engineHeap.sizeOf(block);
  return addressMap().rankHeap.contains(block) &&
         this_rank::resize(block, size, fillFor(size, addressOf(caller)), addressOf(caller));
}

void* reallocate(void* block, std::size_t size, const void* caller) {
  if (hasSanitizer()) return __interceptor_realloc(block, size);
  if (!block) return allocate(size, kAlignment, caller);
  const std::size_t oldSize = sizeOf(block);
  void* moved = nullptr;
  if (size > 0) {
    if (resize(block, size, caller)) return block;
    moved = addressMap().engineHeap.contains(block) ? engineHeap.allocate(size)
                                                    : allocate(size, kAlignment, caller);
    if (!moved) return nullptr;
    std::memcpy(moved, block, std::min(size, oldSize));
  }
  release(block, caller);
  return moved;
}

void* allocateAligned(std::size_t size, std::size_t alignment, const void* caller) {
  return allocate(size, std::bit_ceil(std::clamp(alignment, kAlignment, kTiB)), caller);
}

[[gnu::always_inline]] inline void* newForMpisim(std::size_t size, std::size_t alignment) {
  void* block = hasSanitizer()  ? allocateUnreported(size, alignment)
                : runningAsRank ? this_rank::allocateForShim(size, alignment)
                                : engineHeap.allocate(size, alignment);
  if (block) return block;
  refuseIfMapIsTooNarrow(size);
  throw std::bad_alloc();
}

// Of the program's C++ runtime, which is not the one that this library has.
std::new_handler (*programNewHandler)() = nullptr;
void (*throwProgramBadAlloc)() = nullptr;

// Through malloc, the site of every block would be operator new.
void* newForProgram(std::size_t size) {
  for (;;) {
    if (void* block = allocate(size, kAlignment, __builtin_return_address(0))) return block;
    const std::new_handler handler = programNewHandler();
    handler ? handler() : throwProgramBadAlloc();
  }
}

bool programHasOwnMalloc() { return !mpisimCode().contains(dlsym(RTLD_DEFAULT, "malloc")); }

template <class Function, class... Arguments>
int changeEnvironment(Function* function, Arguments... arguments) {
  changingEnvironment = true;
  const int result = function(arguments...);
  changingEnvironment = false;
  return result;
}

}  // namespace

void* allocateAt(Address site, std::size_t size, std::size_t alignment) {
  return allocateAligned(size, alignment, reinterpret_cast<const void*>(site));
}

void releaseAt(Address site, void* block) { release(block, reinterpret_cast<const void*>(site)); }

void redirectAllocation(Runtimes& runtimes) {
  ownCode = mpisimCode();
  // What it allocates for a library that is loaded late is the rank's.
  if (this_rank::hasOwnProcess) loader = {};
  if (!runtimes.cxx.isLoaded() || programHasOwnMalloc() || hasSanitizer()) return;
  programNewHandler = runtimes.cxx.function<std::new_handler()>("_ZSt15get_new_handlerv");
  throwProgramBadAlloc = runtimes.cxx.function<void()>("_ZSt17__throw_bad_allocv");
  runtimes.cxx.redirect({{"_Znwm", newForProgram}});
}

void verifyAllocation(const Runtime& c) {
  if (programHasOwnMalloc()) return;
  char* copy = c.function<char*(const char*)>("strdup")("");
  c.require(addressMap().engineHeap.contains(copy), "a program can replace its malloc");
  engineHeap.release(copy);
}

MPISIM_INTERPOSE void* malloc(std::size_t size) noexcept {
  return allocate(size, kAlignment, __builtin_return_address(0));
}

MPISIM_INTERPOSE void free(void* block) noexcept { release(block, __builtin_return_address(0)); }

MPISIM_INTERPOSE void* calloc(std::size_t count, std::size_t size) noexcept {
  std::size_t total = 0;
  if (__builtin_mul_overflow(count, size, &total)) total = SIZE_MAX;
  return allocate(total, kAlignment, __builtin_return_address(0), Contents::Zeros);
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
  return allocateAligned(size, machine::pageSize(), __builtin_return_address(0));
}

MPISIM_INTERPOSE void* pvalloc(std::size_t size) noexcept {
  return allocateAligned(roundUp(size, machine::pageSize()), machine::pageSize(),
                         __builtin_return_address(0));
}

MPISIM_INTERPOSE std::size_t malloc_usable_size(void* block) noexcept { return block ? sizeOf(block) : 0; }

MPISIM_INTERPOSE int setenv(const char* name, const char* value, int replace) noexcept {
  static auto* const real = original<int(const char*, const char*, int)>("setenv");
  return changeEnvironment(real, name, value, replace);
}

MPISIM_INTERPOSE int putenv(char* entry) noexcept {
  static auto* const real = original<int(char*)>("putenv");
  return changeEnvironment(real, entry);
}

}  // namespace mpisim::libc

// These serve only this library, which exports nothing of C++. What the shim gives the program comes from
// malloc.

void* operator new(std::size_t size) {
  return mpisim::libc::newForMpisim(size, mpisim::size_classes::kAlignment);
}

void* operator new(std::size_t size, std::align_val_t alignment) {
  return mpisim::libc::newForMpisim(
      size, std::max(static_cast<std::size_t>(alignment), mpisim::size_classes::kAlignment));
}

void operator delete(void* block) noexcept { mpisim::libc::release(block, nullptr); }
void operator delete(void* block, std::size_t) noexcept { mpisim::libc::release(block, nullptr); }
