// The routines that toolchain/rewriting/x86_64 calls. %gs points at the hook area.
#include <asm/prctl.h>
#include <cpuid.h>
#include <sys/syscall.h>

#include <cstring>

#include "mpi_shim/watch/hooks.hpp"
#include "mpi_shim/watch/routines.hpp"

namespace mpisim::hooks {

extern "C" {

void mpisimBlockEntered();

[[gnu::used]] std::uint64_t mpisimWideStateSize = 0;

}  // extern "C"

namespace {

[[gnu::constructor]] void measureWideState() {
  constexpr unsigned kExtendedState = 13;
  std::array<unsigned, 4> answer{};
  __get_cpuid_count(kExtendedState, 0, answer.data(), &answer[1], &answer[2], &answer[3]);
  mpisimWideStateSize = answer[1];
}

}  // namespace

void prepareProcessor() {
  hookArea.blockEntered = mpisimBlockEntered;
  long result = SYS_arch_prctl;
  asm volatile("syscall" : "+a"(result) : "D"(ARCH_SET_GS), "S"(&hookArea) : "rcx", "r11", "memory");
}

void keepingAllRegisters(void (*function)()) {
  std::array<std::byte, 108> x87{};
  asm volatile("fnsave %0" : "=m"(x87));
  const unsigned status = __builtin_ia32_stmxcsr();
  function();
  __builtin_ia32_ldmxcsr(status);
  asm volatile("frstor %0" : : "m"(x87));
}

void startVariableArguments(const Arguments& arguments, unsigned named, std::va_list& list) {
  // As the System V ABI lays a va_list out.
  const struct {
    std::uint32_t integerOffset;
    std::uint32_t floatOffset;
    const void* onStack;
    const void* inRegisters;
  } start{named * 8, sizeof arguments.inRegisters, arguments.onStack, arguments.inRegisters.data()};
  std::memcpy(list, &start, sizeof start);
}

}  // namespace mpisim::hooks

asm(R"(
  .pushsection .text
  # Fills the bytes that the caller has just taken from the stack. It uses no stack, which may be full.
  mpisim_routine mpisimFillStack
  mov %rax, %gs:.Lspilled
  mov %rcx, %gs:.Lspilled+8
  lahf
  seto %al
  cmp %gs:.LdeepestFilled, %rsp
  jb 1f
  # The allowance for filling again is 256 KiB, and 2 bytes for each instruction counted.
  mov mpisim_executed@GOTPCREL(%rip), %rcx
  mov (%rcx), %rcx
  shl $16, %rcx
  sar $15, %rcx
  add $0x40000, %rcx
  cmp %gs:.LbytesRefilled, %rcx
  jl 6f
  mov %gs:.LbytesToFill, %rcx
  add %rcx, %gs:.LbytesRefilled
  jmp 2f
1:
  mov %rsp, %gs:.LdeepestFilled
  mov %gs:.LbytesToFill, %rcx
2:
  movups %xmm0, %gs:.Lspilled+16
  movups %gs:.Lfill, %xmm0
  jmp 4f
3:
  .irp offset, 8, 24, 40, 56
  movups %xmm0, \offset(%rsp,%rcx)
  .endr
4:
  sub $64, %rcx
  jns 3b
  add $56, %rcx
  js 7f
5:
  movq %xmm0, 8(%rsp,%rcx)
  sub $8, %rcx
  jns 5b
7:
  movups %gs:.Lspilled+16, %xmm0
6:
  add $127, %al
  sahf
  mov %gs:.Lspilled+8, %rcx
  mov %gs:.Lspilled, %rax
  ret
  .cfi_endproc

  # Those that hold nothing after a call, whatever it returns.
  mpisim_routine mpisimFillRegisters
  mov %gs:.Lfill, %rcx
  .irp name, rsi, rdi, r8, r9, r10
  mov %rcx, %\name
  .endr
  movups %gs:.Lfill, %xmm2
  .irp index, 3, 4, 5, 6, 7
  movaps %xmm2, %xmm\index
  .endr
  ret
  .cfi_endproc

  # Calls `handler` with a SavedFrame, and returns.
  .macro mpisim_call_saving handler, wide
  push %rbp
  .cfi_adjust_cfa_offset 8
  .cfi_offset %rbp, -16
  mov %rsp, %rbp
  .cfi_def_cfa_register %rbp
  push %rax
  push %gs:.Lspilled+8
  push %gs:.Lspilled
  .irp name, r11, r10, rax, r9, r8, rcx, rdx, rsi, rdi
  push %\name
  .endr
  lahf
  seto %al
  mov %rax, -8(%rbp)
  mov %rsp, %rdi
  .if \wide
  sub mpisimWideStateSize(%rip), %rsp
  and $-64, %rsp
  xor %edx, %edx
  .irp offset, 512, 520, 528, 536, 544, 552, 560, 568
  mov %rdx, \offset(%rsp)
  .endr
  mov $0xe6, %eax
  xsave (%rsp)
  vzeroupper
  call \handler
  xor %edx, %edx
  mov $0xe6, %eax
  xrstor (%rsp)
  .else
  sub $256, %rsp
  and $-16, %rsp
  .irp index, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
  movaps %xmm\index, 16*\index(%rsp)
  .endr
  call \handler
  .irp index, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
  movaps 16*\index(%rsp), %xmm\index
  .endr
  .endif
  lea -96(%rbp), %rsp
  mov -8(%rbp), %rax
  add $127, %al
  sahf
  .irp name, rdi, rsi, rdx, rcx, r8, r9, rax, r10, r11
  pop %\name
  .endr
  pop %gs:.Lspilled
  pop %gs:.Lspilled+8
  leave
  .cfi_def_cfa %rsp, 8
  .cfi_restore %rbp
  ret
  .cfi_endproc
  .endm

  .macro mpisim_restore_four
  mov -8(%rsp), %rax
  mov -16(%rsp), %rcx
  mov -24(%rsp), %rdx
  mov -32(%rsp), %rsi
  .endm

  # %r11 is the address less the slot's `begin`, and has just been compared with its `length`.
  .macro mpisim_access_missed name, wide
  mpisim_routine \name
  jne 2f
  mov (%rsp), %r11
  movzwl 3(%r11), %r11d
  shl $5, %r11d
  decq %gs:.Lslots+24(%r11)
  js 1f
  mov %rax, -8(%rsp)
  mov %gs:.Lslots+16(%r11), %rax
  add %rax, %gs:.Lslots(%r11)
  mov -8(%rsp), %rax
  ret
1:
  mov %gs:.Lslots+8(%r11), %r11
2:
  mov %rax, -8(%rsp)
  mov %rcx, -16(%rsp)
  mov %rdx, -24(%rsp)
  mov %rsi, -32(%rsp)
  mov (%rsp), %rax
  movzwl 3(%rax), %eax
  mov %eax, %esi
  shl $5, %eax
  # Only a slot that is open, and has no run, may take a recent range.
  cmpq $0, %gs:.Lslots+8(%rax)
  je 3f
  cmpq $0, %gs:.Lslots+16(%rax)
  jne 3f
  mov %gs:.Lslots(%rax), %rdx
  add %r11, %rdx
  mov %esi, %ecx
  and $0x8000, %ecx
  shl $7, %ecx
  and $0x3fffc0, %edx
  or %edx, %ecx
  shr $1, %ecx
  mov %gs:.LageOfValidRanges, %rdx
  cmp %gs:.LrecentRanges+16(%rcx), %rdx
  jne 3f
  shr $12, %esi
  and $7, %esi
  lea mpisimAccessSizes(%rip), %rdx
  movzbl (%rdx,%rsi), %edx
  mov %gs:.LrecentRanges+8(%rcx), %rsi
  mov %gs:.LrecentRanges(%rcx), %rcx
  sub %rcx, %rsi
  sub %rdx, %rsi
  jb 3f
  inc %rsi
  mov %gs:.Lslots(%rax), %rdx
  add %r11, %rdx
  sub %rcx, %rdx
  cmp %rsi, %rdx
  jae 3f
  mov %rcx, %gs:.Lslots(%rax)
  mov %rsi, %gs:.Lslots+8(%rax)
  mpisim_restore_four
  ret
3:
  mpisim_restore_four
  mpisim_call_saving mpisimHandleAccess, \wide
  .endm

  mpisim_access_missed mpisimAccessMissed, 0
  mpisim_access_missed mpisimWideAccessMissed, 1
  mpisim_routine mpisimArgumentUsed
  mpisim_call_saving mpisimHandleArgument, 0
  mpisim_routine mpisimWideArgumentUsed
  mpisim_call_saving mpisimHandleArgument, 1
  mpisim_routine mpisimGateReached
  mpisim_call_saving mpisimHandleGate, 0
  mpisim_routine mpisimWideGateReached
  mpisim_call_saving mpisimHandleGate, 1
  mpisim_routine mpisimLibraryCalled
  mpisim_call_saving mpisimHandleLibrary, 0
  mpisim_routine mpisimWideLibraryCalled
  mpisim_call_saving mpisimHandleLibrary, 1

  # The no-op leads to the block's code. This routine keeps the flags.
  mpisim_routine mpisimBlockEntered
  mov %rcx, -8(%rsp)
  mov %gs:.LtraceRoom, %rcx
  jrcxz 1f
  mov %rax, -16(%rsp)
  mov %rdx, -24(%rsp)
  lea -1(%rcx), %rcx
  mov %rcx, %gs:.LtraceRoom
  mov (%rsp), %rax
  movslq 3(%rax), %rdx
  lea 3(%rax,%rdx), %rax
  not %rax
  mov %rax, %gs:.Ltrace(,%rcx,8)
  mov -24(%rsp), %rdx
  mov -16(%rsp), %rax
1:
  mov -8(%rsp), %rcx
  ret
  .cfi_endproc

  # No slot is open, so %r11 is the address. The bit that it tests is AccessCode::inFrame.
  mpisim_routine mpisimAccessTraced
  mov %rcx, -8(%rsp)
  mov (%rsp), %rcx
  testb $0x20, 5(%rcx)
  jnz 1f
  mov %gs:.LtraceRoom, %rcx
  sub $1, %rcx
  jb 1f
  mov %rcx, %gs:.LtraceRoom
  btr $63, %r11
  mov %r11, %gs:.Ltrace(,%rcx,8)
1:
  mov -8(%rsp), %rcx
  ret
  .cfi_endproc
  .popsection
)");
