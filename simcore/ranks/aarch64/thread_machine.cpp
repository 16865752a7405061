// tpidr_el0 points just past glibc's record of a thread, at two words of the loader's. The thread-locals
// follow those.
#include "simcore/ranks/thread_machine.hpp"

asm(R"(
  .pushsection .text
  .balign 4
  .globl mpisimVisitStack
  .hidden mpisimVisitStack
  .type mpisimVisitStack, %function
mpisimVisitStack:
  .cfi_startproc
  stp x29, x30, [sp, #-16]!
  mov x29, sp
  .cfi_def_cfa x29, 16
  .cfi_offset x29, -16
  .cfi_offset x30, -8
  str x29, [x2]
  and sp, x1, #-16
  blr x0
  mov sp, x29
  ldp x29, x30, [sp], #16
  ret
  .cfi_endproc

  .globl mpisimCallAsIfOnStack
  .hidden mpisimCallAsIfOnStack
  .type mpisimCallAsIfOnStack, %function
mpisimCallAsIfOnStack:
  .cfi_startproc
  stp x29, x30, [sp, #-16]!
  mov x29, x2
  .cfi_def_cfa x29, 16
  .cfi_offset x29, -16
  .cfi_offset x30, -8
  blr x1
  ldp x29, x30, [sp], #16
  ret
  .cfi_endproc
  .popsection
)");

namespace mpisim::machine {

Address threadStorage() {
  Address storage = 0;
  asm volatile("mrs %0, tpidr_el0" : "=r"(storage));
  return storage;
}

void setThreadStorage(Address storage) { asm volatile("msr tpidr_el0, %0" : : "r"(storage) : "memory"); }

StorageLayout storageLayout(const StorageSizes& sizes) {
  constexpr std::size_t kLoadersWords = 2 * sizeof(Address);
  return {.below = roundUp(sizes.record, sizes.alignment),
          .above = sizes.all,
          .record = -static_cast<std::ptrdiff_t>(sizes.record),
          .table = 0,
          .locals = kLoadersWords,
          .localsSize = sizes.all - kLoadersWords};
}

// The guards of stacks and pointers are the same variables for all threads.
void completeThreadStorage(Address /*storage*/) {}

}  // namespace mpisim::machine
