#include "simcore/ranks/machine.hpp"

#include <algorithm>
#include <cstring>

#include "simcore/ranks/aarch64/stepper.hpp"
#include "simcore/ranks/address_space.hpp"

extern "C" void mpisimStartStack();
extern "C" std::uintptr_t __stack_chk_guard;

// Unwinders know mpisimReturnFromSignal by its bytes, provided that no unwind table covers it.
asm(R"(
  .pushsection .text
  .balign 4
  .irp name, StartStack, CallOnStack, ZeroDeadStack, ReturnFromSignal
  .globl mpisim\name
  .hidden mpisim\name
  .type mpisim\name, %function
  .endr

  // The outermost frame. It clears the registers that its callee would save on the stack.
  .cfi_startproc
  .cfi_undefined x30
  nop
mpisimStartStack:
  .irp index, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28
  mov x\index, xzr
  .endr
  .irp index, 8, 9, 10, 11, 12, 13, 14, 15
  movi d\index, #0
  .endr
  ldr x16, [sp]
  blr x16
  udf #0
  .cfi_endproc

  // What switchStacks has pushed serves as a frame: the frame pointer, then the return address.
mpisimCallOnStack:
  .cfi_startproc
  stp x29, x30, [sp, #-32]!
  str x19, [sp, #16]
  mov x19, sp
  mov x29, x2
  .cfi_def_cfa x29, 16
  .cfi_offset x29, -16
  .cfi_offset x30, -8
  and sp, x2, #-16
  blr x1
  mov sp, x19
  ldr x19, [sp, #16]
  ldp x29, x30, [sp], #32
  ret
  .cfi_endproc

mpisimZeroDeadStack:
  .cfi_startproc
  .irp index, 0, 1, 2, 3, 4, 5, 6, 7, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31
  movi d\index, #0
  .endr
  mov x1, sp
  subs x2, x1, x0
  b.ls 4f
  lsr x2, x2, #7
  cbz x2, 3f
1:
  stp q0, q0, [x1, #-32]
  stp q0, q0, [x1, #-64]
  stp q0, q0, [x1, #-96]
  stp q0, q0, [x1, #-128]!
  subs x2, x2, #1
  b.ne 1b
  b 3f
2:
  str q0, [x1, #-16]!
3:
  cmp x1, x0
  b.hi 2b
4:
  .irp index, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18
  mov x\index, xzr
  .endr
  ret
  .cfi_endproc

  nop
mpisimReturnFromSignal:
  mov x8, #139
  svc #0
  .popsection
)");

namespace mpisim::machine {
namespace {

using Instruction = std::uint32_t;

// What the compiler plugin runs in place of an integer division by zero, which would give 0: udf #0xd1.
constexpr Instruction kDividedByZero = 0xd1;

struct Jump {
  std::array<Instruction, 4> code{};
  std::size_t size = 0;
};

bool fitsSigned(std::int64_t value, unsigned bits) {
  return value >> (bits - 1) == 0 || value >> (bits - 1) == -1;
}

// The longer ones go through x16, which any call may change.
Jump jumpBetween(const void* function, const void* replacement) {
  constexpr Instruction kThroughX16 = 0xd61f0200;
  const auto from = reinterpret_cast<std::int64_t>(function);
  const auto to = reinterpret_cast<std::int64_t>(replacement);
  const auto low = [](std::int64_t value, unsigned bits) {
    return static_cast<Instruction>(value & ((1LL << bits) - 1));
  };
  if (fitsSigned(to - from, 28)) return {{0x14000000 | low((to - from) >> 2, 26)}, 4};  // b
  if (const std::int64_t pages = (to >> 12) - (from >> 12); fitsSigned(pages, 21)) {
    const Instruction page = 0x90000010 | low(pages, 2) << 29 | low(pages >> 2, 19) << 5;  // adrp
    return {{page, 0x91000210 | low(to, 12) << 10, kThroughX16}, 12};                      // add
  }
  return {{0x58000050, kThroughX16, low(to, 32), low(to >> 32, 32)}, 16};  // ldr
}

}  // namespace

Address prepareStack(Address top, void (*start)()) {
  const std::array<Address, 4> frame{0, reinterpret_cast<Address>(mpisimStartStack),
                                     reinterpret_cast<Address>(start)};
  std::memcpy(reinterpret_cast<void*>(top - sizeof frame), frame.data(), sizeof frame);
  return top - sizeof frame;
}

std::size_t sizeOfRedirection(const void* function, const void* replacement) {
  return jumpBetween(function, replacement).size;
}

void redirect(void* function, const void* replacement) {
  const Jump jump = jumpBetween(function, replacement);
  auto* code = static_cast<char*>(std::memcpy(function, jump.code.data(), jump.size));
  __builtin___clear_cache(code, code + jump.size);
}

// The loader has made its page read-only, unless a large page holds variables too.
void fixStackCanary() {
  const auto address = reinterpret_cast<Address>(&__stack_chk_guard);
  pages::protect(widened({address, address + sizeof __stack_chk_guard}), pages::Access::ReadWrite);
  *static_cast<volatile std::uintptr_t*>(&__stack_chk_guard) = kStackCanary;
}

Address Interrupted::instruction() const { return stepper::placeOf(context_->uc_mcontext); }

Address Interrupted::stackPointer() const { return context_->uc_mcontext.sp; }

std::uint64_t Interrupted::instructionsCounted() const { return instruction_counter::peek(*context_); }

Fingerprint Interrupted::fingerprint() const {
  const mcontext_t& registers = context_->uc_mcontext;
  auto integers = std::to_array(registers.regs);
  // The inserted code's, which are otherwise dead in a program. Only uncounted code can keep a value there.
  if (instruction_counter::countIn(integers[15]) != 0) integers[14] = integers[15] = 0;
  if (instruction_counter::countIn(integers[14]) != 0) integers[14] = 0;
  // The kernel puts this record first.
  const auto& floatingPoint = *reinterpret_cast<const fpsimd_context*>(registers.__reserved);
  return Fingerprint::of(std::as_bytes(std::span(integers)))
      .add({stackPointer(), instruction()})
      .add(Fingerprint::of(std::as_bytes(std::span(floatingPoint.vregs))));
}

void Interrupted::setStepping(bool on) {
  if (on) stepper::begin(context_->uc_mcontext);
}

bool Interrupted::endStep(const siginfo_t& info) {
  if (info.si_signo != SIGTRAP || !stepper::isDone(context_->uc_mcontext)) return false;
  context_->uc_mcontext.pc = instruction();
  return true;
}

siginfo_t Interrupted::blame(const siginfo_t& info) {
  mcontext_t& registers = context_->uc_mcontext;
  registers.pc = instruction();
  siginfo_t fault = info;
  // The processor ignores the top byte of an address.
  const bool isAtInstruction = (reinterpret_cast<Address>(info.si_addr) ^ registers.pc) << 8 == 0;
  if ((info.si_signo == SIGSEGV || info.si_signo == SIGBUS) && isAtInstruction) {
    registers.pc = registers.regs[30] - sizeof(Instruction);
    fault.si_signo = SIGSEGV;
  } else if (info.si_signo == SIGTRAP && info.si_code == TRAP_BRKPT) {
    fault.si_signo = SIGILL;  // __builtin_trap
  } else if (info.si_signo == SIGILL &&
             *reinterpret_cast<const Instruction*>(registers.pc) == kDividedByZero) {
    fault.si_signo = SIGFPE;
    fault.si_code = FPE_INTDIV;
  }
  return fault;
}

}  // namespace mpisim::machine
