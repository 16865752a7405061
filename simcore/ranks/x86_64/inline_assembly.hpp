// The part of machine.hpp that must be compiled into its callers.
#pragma once

#include "simcore/base/ids.hpp"

namespace mpisim::machine {

constexpr std::size_t kLargestPageSize = 4096;
constexpr std::size_t pageSize() { return kLargestPageSize; }
// Whether every system has addresses of 47 bits or more.
constexpr bool kAddressesAreWide = true;
constexpr bool kDivertsSystemCalls = true;
constexpr std::size_t kCacheLine = 64;
// How much memory below the stack pointer a function may use.
constexpr std::size_t kRedZone = 128;

[[gnu::always_inline]] inline Address stackPointer() {
  Address pointer = 0;
  asm("mov %%rsp, %0" : "=r"(pointer));
  return pointer;
}

// A return address as it lies in a frame, without the signature that it may have there.
inline Address plainAddress(Address saved) { return saved; }

// Those that a caller must take for part of the result, if it does not know the function.
[[gnu::always_inline]] inline void clearSpareResultRegisters() {
  asm volatile("xor %%edx, %%edx; pxor %%xmm0, %%xmm0; pxor %%xmm1, %%xmm1" ::: "rdx", "xmm0", "xmm1", "cc");
}

// Continues the stack that was left at `other`, until that switches to what is now stored in `own`.
// The caller saves the registers that it needs, and must be compiled without a red zone. There is no call
// and no return in this, so the processor's prediction of returns stays in step.
[[gnu::always_inline]] inline void switchStacks(Address& own, Address other) {
  Address* place = &own;
  asm volatile(R"(
    lea 1f(%%rip), %%rax
    push %%rax
    push %%rbp
    mov %%rsp, (%0)
    mov (%1), %%rbp
    mov 8(%1), %%rax
    lea 16(%1), %%rsp
    jmp *%%rax
  1:)"
               : "+D"(place), "+S"(other)
               :
               : "rax", "rbx", "rcx", "rdx", "r8", "r9", "r10", "r11", "r12", "r13", "r14", "r15", "xmm0",
                 "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", "xmm9", "xmm10", "xmm11",
                 "xmm12", "xmm13", "xmm14", "xmm15", "cc", "memory");
}

// Rounding, traps and exception flags. The engine needs the default modes, and heeds no flags.
class FloatingPointState {
 public:
  // Leaves the default modes behind.
  [[gnu::always_inline]] static FloatingPointState takeOut() {
    FloatingPointState state;
    asm volatile("stmxcsr %0; fnstcw %1" : "=m"(state.vector_), "=m"(state.x87_));
    if ((state.vector_ & ~kFlags) != kDefaultVector || state.x87_ != kDefaultX87) [[unlikely]]
      reset();
    return state;
  }
  [[gnu::always_inline]] void putBack() const {
    asm volatile("ldmxcsr %0" : : "m"(vector_));
    if (x87_ != kDefaultX87) asm volatile("fldcw %0" : : "m"(x87_));
  }
  static void reset();

 private:
  static constexpr std::uint32_t kFlags = 0x3f;
  static constexpr std::uint32_t kDefaultVector = 0x1f80;
  static constexpr std::uint16_t kDefaultX87 = 0x37f;

  std::uint32_t vector_ = 0;
  std::uint16_t x87_ = 0;
  [[maybe_unused]] std::uint16_t noPadding_ = 0;  // this is part of a suspended rank's fingerprint
};

}  // namespace mpisim::machine
