// The part of machine.hpp that must be compiled into its callers.
#pragma once

#include <unistd.h>

#include "simcore/base/ids.hpp"

namespace mpisim::machine {

constexpr std::size_t kLargestPageSize = 65536;
inline std::size_t pageSize() { return static_cast<std::size_t>(getpagesize()); }
constexpr bool kAddressesAreWide = false;
// A system call leaves no register free with which to come back from a handler.
constexpr bool kDivertsSystemCalls = false;
constexpr std::size_t kCacheLine = 64;
constexpr std::size_t kRedZone = 0;

[[gnu::always_inline]] inline Address stackPointer() {
  Address pointer = 0;
  asm("mov %0, sp" : "=r"(pointer));
  return pointer;
}

// A code address without the signature that pointer authentication gives it.
inline Address plainAddress(Address saved) {
  register Address link asm("x30") = saved;
  asm("hint #7" : "+r"(link));  // xpaclri, which older processors skip
  return link;
}

[[gnu::always_inline]] inline void clearSpareResultRegisters() {
  asm volatile("mov x1, xzr; movi d0, #0; movi d1, #0; movi d2, #0; movi d3, #0" ::
                   : "x1", "v0", "v1", "v2", "v3");
}

// Continues the stack that was left at `other`, until that switches to what is now stored in `own`.
// The caller saves the registers that it needs.
[[gnu::always_inline]] inline void switchStacks(Address& own, Address other) {
  register Address* place asm("x0") = &own;
  register Address next asm("x1") = other;
  asm volatile(R"(
    adr x30, 1f
    stp x29, x30, [sp, #-16]!
    mov x2, sp
    str x2, [x0]
    ldp x29, x30, [x1], #16
    mov sp, x1
    br x30
  1:)"
               : "+r"(place), "+r"(next)
               :
               : "x2", "x3", "x4", "x5", "x6", "x7", "x8", "x9", "x10", "x11", "x12", "x13", "x14", "x15",
                 "x16", "x17", "x18", "x19", "x20", "x21", "x22", "x23", "x24", "x25", "x26", "x27", "x28",
                 "x30", "v0", "v1", "v2", "v3", "v4", "v5", "v6", "v7", "v8", "v9", "v10", "v11", "v12",
                 "v13", "v14", "v15", "v16", "v17", "v18", "v19", "v20", "v21", "v22", "v23", "v24", "v25",
                 "v26", "v27", "v28", "v29", "v30", "v31", "cc", "memory");
}

// Rounding, traps and exception flags. The engine needs the default modes, and heeds no flags.
class FloatingPointState {
 public:
  // Leaves the default modes behind.
  [[gnu::always_inline]] static FloatingPointState takeOut() {
    FloatingPointState state;
    asm volatile("mrs %0, fpcr; mrs %1, fpsr" : "=r"(state.modes_), "=r"(state.flags_));
    if (state.modes_ != 0) [[unlikely]]
      reset();
    return state;
  }
  [[gnu::always_inline]] void putBack() const {
    asm volatile("msr fpsr, %0" : : "r"(flags_));
    if (modes_ != 0) asm volatile("msr fpcr, %0" : : "r"(modes_));
  }
  static void reset() { asm volatile("msr fpcr, xzr; msr fpsr, xzr"); }

 private:
  std::uint64_t modes_ = 0;
  std::uint64_t flags_ = 0;
};

}  // namespace mpisim::machine
