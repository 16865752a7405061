// %fs points at glibc's record of a thread, and the thread-locals lie below that.
#include "simcore/ranks/thread_machine.hpp"

#include <asm/hwcap2.h>
#include <asm/prctl.h>
#include <sys/auxv.h>
#include <sys/syscall.h>

#include <cstddef>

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

// The part of glibc's record that compiled code depends on.
struct RecordHead {
  RecordHead* record;
  void* blocks;
  RecordHead* self;
  std::array<std::uint64_t, 2> unused;
  std::uint64_t stackCanary;
  std::uint64_t pointerGuard;
};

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

StorageLayout storageLayout(const StorageSizes& sizes) {
  const std::size_t locals = roundUp(sizes.all - sizes.record, sizes.alignment);
  return {.below = locals,
          .above = sizes.record,
          .record = 0,
          .table = offsetof(RecordHead, blocks),
          .locals = -static_cast<std::ptrdiff_t>(locals),
          .localsSize = locals};
}

void completeThreadStorage(Address storage) {
  auto& head = *reinterpret_cast<RecordHead*>(storage);
  const auto& creator = *reinterpret_cast<const RecordHead*>(threadStorage());
  head.record = head.self = &head;
  head.stackCanary = creator.stackCanary;
  head.pointerGuard = creator.pointerGuard;
}

}  // namespace mpisim::machine
