#include "simcore/ranks/machine.hpp"

#include <cstring>

extern "C" void mpisimStartStack();
extern "C" void mpisimDivertedSystemCall();

// Unwinders know mpisimReturnFromSignal by its bytes, provided that no unwind table covers it.
asm(R"(
  .pushsection .text
  .irp name, StartStack, CallOnStack, ZeroDeadStack, ReturnFromSignal, DivertedSystemCall
  .globl mpisim\name
  .hidden mpisim\name
  .endr

  # The outermost frame. It clears the registers that its callee would save on the stack.
  .type mpisimStartStack, @function
  .cfi_startproc
  .cfi_undefined %rip
  nop
mpisimStartStack:
  .irp name, ebx, r12d, r13d, r14d, r15d
  xor %\name, %\name
  .endr
  call *(%rsp)
  ud2
  .cfi_endproc

  # What switchStacks has pushed serves as a frame: the frame pointer, then the return address.
  .type mpisimCallOnStack, @function
mpisimCallOnStack:
  .cfi_startproc
  push %rbp
  push %rbx
  mov %rsp, %rbx
  mov %rdx, %rbp
  .cfi_def_cfa %rbp, 16
  .cfi_offset %rbp, -16
  and $-16, %rdx
  mov %rdx, %rsp
  call *%rsi
  mov %rbx, %rsp
  pop %rbx
  pop %rbp
  ret
  .cfi_endproc

  .type mpisimZeroDeadStack, @function
mpisimZeroDeadStack:
  .cfi_startproc
  xor %eax, %eax
  mov %rsp, %rcx
  sub %rdi, %rcx
  jbe 1f
  rep stosb
1:
  .irp name, ecx, edx, esi, edi, r8d, r9d, r10d, r11d
  xor %\name, %\name
  .endr
  .irp index, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
  pxor %xmm\index, %xmm\index
  .endr
  ret
  .cfi_endproc

  nop
  .type mpisimReturnFromSignal, @function
mpisimReturnFromSignal:
  movq $15, %rax
  syscall

  # On entry, rcx holds the return address and r11 the handler: the two that a system call may change.
  .type mpisimDivertedSystemCall, @function
mpisimDivertedSystemCall:
  .cfi_startproc
  .cfi_def_cfa %rsp, 0
  .cfi_register %rip, %rcx
  lea -128(%rsp), %rsp
  push %rcx
  push %rbp
  mov %rsp, %rbp
  .cfi_def_cfa %rbp, 144
  .cfi_offset %rip, -136
  .cfi_offset %rbp, -144
  .irp name, r9, r8, r10, rdx, rsi, rdi
  push %\name
  .endr
  mov %rax, %rdi
  mov %rsp, %rsi
  sub $512, %rsp
  and $-16, %rsp
  fxsave (%rsp)
  call *%r11
  fxrstor (%rsp)
  lea -48(%rbp), %rsp
  .irp name, rdi, rsi, rdx, r10, r8, r9, rbp, rcx
  pop %\name
  .endr
  lea 128(%rsp), %rsp
  jmp *%rcx
  .cfi_endproc
  .popsection
)");

namespace mpisim::machine {
namespace {

constexpr greg_t kTrapFlag = 0x100;
constexpr std::size_t kNearJumpSize = 5;
constexpr std::size_t kFarJumpSize = 12;

std::int64_t distanceOfJump(const void* from, const void* to) {
  return static_cast<std::int64_t>(reinterpret_cast<Address>(to) - reinterpret_cast<Address>(from) -
                                   kNearJumpSize);
}

}  // namespace

Address prepareStack(Address top, void (*start)()) {
  const std::array<Address, 4> frame{0, reinterpret_cast<Address>(mpisimStartStack),
                                     reinterpret_cast<Address>(start)};
  std::memcpy(reinterpret_cast<void*>(top - sizeof frame), frame.data(), sizeof frame);
  return top - sizeof frame;
}

std::size_t sizeOfRedirection(const void* function, const void* replacement) {
  const std::int64_t distance = distanceOfJump(function, replacement);
  return distance == static_cast<std::int32_t>(distance) ? kNearJumpSize : kFarJumpSize;
}

void redirect(void* function, const void* replacement) {
  if (sizeOfRedirection(function, replacement) == kNearJumpSize) {
    const std::int64_t distance = distanceOfJump(function, replacement);
    std::array<std::uint8_t, kNearJumpSize> jump{0xe9};
    std::memcpy(&jump[1], &distance, sizeof(std::int32_t));
    std::memcpy(function, jump.data(), jump.size());
  } else {
    std::array<std::uint8_t, kFarJumpSize> jumpThroughRax{0x48, 0xb8, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xe0};
    std::memcpy(&jumpThroughRax[2], &replacement, sizeof replacement);
    std::memcpy(function, jumpThroughRax.data(), jumpThroughRax.size());
  }
}

void fixStackCanary() { asm volatile("mov %0, %%fs:0x28" : : "r"(kStackCanary) : "memory"); }

void FloatingPointState::reset() { asm volatile("ldmxcsr %0; fninit" : : "m"(kDefaultVector)); }

Address Interrupted::instruction() const { return context_->uc_mcontext.gregs[REG_RIP]; }

Address Interrupted::stackPointer() const { return context_->uc_mcontext.gregs[REG_RSP]; }

std::uint64_t Interrupted::instructionsCounted() const { return instruction_counter::peek(*context_); }

Fingerprint Interrupted::fingerprint() const {
  const auto unlessCounting = [](auto& word) {
    if (instruction_counter::countIn(word) != 0) word = 0;
  };
  std::array<greg_t, REG_RIP + 1> integers{};  // without the flags
  std::array<std::uint64_t, 32> vectors{};
  std::memcpy(integers.data(), context_->uc_mcontext.gregs, sizeof integers);
  std::memcpy(vectors.data(), context_->uc_mcontext.fpregs->_xmm, sizeof vectors);
  unlessCounting(integers[REG_R11]);
  unlessCounting(vectors[30]);
  return Fingerprint::of(std::as_bytes(std::span(integers)))
      .add(Fingerprint::of(std::as_bytes(std::span(vectors))))
      .add(Fingerprint::of(std::as_bytes(std::span(context_->uc_mcontext.fpregs->_st))));
}

void Interrupted::setStepping(bool on) {
  greg_t& flags = context_->uc_mcontext.gregs[REG_EFL];
  flags = on ? flags | kTrapFlag : flags & ~kTrapFlag;
}

bool Interrupted::endStep(const siginfo_t& info) {
  return info.si_signo == SIGTRAP && info.si_code == TRAP_TRACE;
}

siginfo_t Interrupted::blame(const siginfo_t& info) {
  if (info.si_signo == SIGSEGV && reinterpret_cast<Address>(info.si_addr) == instruction()) {
    greg_t* registers = context_->uc_mcontext.gregs;
    registers[REG_RIP] = *reinterpret_cast<const greg_t*>(registers[REG_RSP]) - 1;
    registers[REG_RSP] += sizeof(Address);
  }
  return info;
}

void Interrupted::divertSystemCall(SystemCallHandler handler) {
  greg_t* registers = context_->uc_mcontext.gregs;
  registers[REG_RCX] = registers[REG_RIP];
  registers[REG_R11] = reinterpret_cast<greg_t>(handler);
  registers[REG_RIP] = reinterpret_cast<greg_t>(mpisimDivertedSystemCall);
}

}  // namespace mpisim::machine
