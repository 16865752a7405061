// %fs points at glibc's record of a thread, and the thread-locals lie below that.
#include "simcore/ranks/thread_machine.hpp"

#include <asm/hwcap2.h>
#include <asm/prctl.h>
#include <dlfcn.h>
#include <sys/auxv.h>
#include <sys/syscall.h>

#include <cstdlib>
#include <cstring>

#include "simcore/base/engine_scope.hpp"

asm(R"(
  .pushsection .text
  .globl mpisimVisitStack
  .hidden mpisimVisitStack
  .type mpisimVisitStack, @function
mpisimVisitStack:
  .cfi_startproc
  push %rbp
  mov %rsp, %rbp
  .cfi_def_cfa %rbp, 16
  .cfi_offset %rbp, -16
  mov %rsp, (%rdx)
  and $-16, %rsi
  mov %rsi, %rsp
  call *%rdi
  leave
  ret
  .cfi_endproc

  .globl mpisimCallAsIfOnStack
  .hidden mpisimCallAsIfOnStack
  .type mpisimCallAsIfOnStack, @function
mpisimCallAsIfOnStack:
  .cfi_startproc
  push %rbp
  mov %rdx, %rbp
  .cfi_def_cfa %rbp, 16
  .cfi_offset %rbp, -16
  call *%rsi
  pop %rbp
  ret
  .cfi_endproc
  .popsection
)");

namespace mpisim::machine {
namespace {

// The loader's table of a thread's blocks. The entry before the first holds its length.
struct BlockEntry {
  std::size_t value;
  void* toFree;
};

// The part of glibc's record that compiled code depends on.
struct RecordHead {
  RecordHead* record;
  BlockEntry* blocks;
  RecordHead* self;
  std::array<std::uint64_t, 2> unused;
  std::uint64_t stackCanary;
  std::uint64_t pointerGuard;
};

// What glibc offers to debuggers and sanitizers.
struct Glibc {
  template <class T>
  static T* find(const char* name) {
    void* found = dlsym(RTLD_DEFAULT, name);
    if (found == nullptr) abandonJob("mpisim cannot start threads with this version of glibc");
    return reinterpret_cast<T*>(found);
  }
  static std::size_t offsetOf(const char* field) { return find<std::uint32_t>(field)[2]; }

  Glibc() { find<void(std::size_t*, std::size_t*)>("_dl_get_tls_static_info")(&size, &alignment); }
  std::size_t localsSize() const { return roundUp(size - recordSize, alignment); }

  void* (*fill)(void*) = find<void*(void*)>("_dl_allocate_tls");
  void (*empty)(void*, bool) = find<void(void*, bool)>("_dl_deallocate_tls");
  std::size_t recordSize = *find<std::uint32_t>("_thread_db_sizeof_pthread");
  std::size_t idOffset = offsetOf("_thread_db_pthread_tid");
  std::size_t linksOffset = offsetOf("_thread_db_pthread_list");
  std::size_t size = 0;
  std::size_t alignment = 0;
};

const Glibc& glibc() {
  const EngineScope scope;
  static const Glibc found;
  return found;
}

// The loader's own allocation is no part of the rank's memory.
void moveTableToCaller(RecordHead& head) {
  BlockEntry* table = head.blocks - 1;
  const std::size_t bytes = (table->value + 2) * sizeof *table;
  head.blocks = static_cast<BlockEntry*>(std::memcpy(std::malloc(bytes), table, bytes)) + 1;
  std::free(table);
}

const bool canWriteSegmentBase = (getauxval(AT_HWCAP2) & HWCAP2_FSGSBASE) != 0;

}  // namespace

Address threadStorage() {
  Address storage = 0;
  asm volatile("mov %%fs:0, %0" : "=r"(storage));
  return storage;
}

void setThreadStorage(Address storage) {
  if (canWriteSegmentBase) {
    asm volatile("wrfsbase %0" : : "r"(storage) : "memory");
  } else {
    systemCall(SYS_arch_prctl, ARCH_SET_FS, storage);
  }
}

Address makeThreadStorage() {
  // glibc's own locks take an id of 0 for their owner's.
  constexpr int kKernelId = 0x3fffffff;
  const Glibc& library = glibc();
  const std::size_t bytes = roundUp(library.localsSize() + library.recordSize, library.alignment);
  auto* block = static_cast<std::byte*>(std::memset(std::aligned_alloc(library.alignment, bytes), 0, bytes));
  std::byte* record = block + library.localsSize();
  library.fill(record);

  auto& head = *reinterpret_cast<RecordHead*>(record);
  const auto& creator = *reinterpret_cast<const RecordHead*>(threadStorage());
  moveTableToCaller(head);
  head.record = head.self = &head;
  head.stackCanary = creator.stackCanary;
  head.pointerGuard = creator.pointerGuard;
  std::memcpy(record + library.idOffset, &kKernelId, sizeof kKernelId);
  // fork takes the record out of its list.
  const std::array links{record + library.linksOffset, record + library.linksOffset};
  std::memcpy(links[0], links.data(), sizeof links);
  return reinterpret_cast<Address>(record);
}

void freeThreadStorage(Address storage) {
  glibc().empty(reinterpret_cast<void*>(storage), false);
  std::free(threadLocalsIn(storage).data());
}

Range threadLocalsIn(Address storage) { return {storage - glibc().localsSize(), storage}; }

}  // namespace mpisim::machine
