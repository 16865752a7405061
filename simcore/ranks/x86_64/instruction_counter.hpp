// Reads the count that code from the compiler wrappers keeps of its own instructions.
//
// The count is in `mpisim_executed` at every call out of the program. Inside a loop it may be in %r11 or
// %xmm15 instead, as a store on every round is slow. It starts from a value that no program's data is
// likely to be near, which tells it from whatever else those registers hold.
#pragma once

#include <ucontext.h>

#include <algorithm>
#include <cstdint>
#include <cstring>

#include "simcore/base/hook_area.hpp"

extern "C" [[gnu::visibility("default")]] std::uint64_t mpisim_executed;

namespace mpisim::instruction_counter {

// The value of `mpisim_executed` when nothing has been counted.
inline constexpr std::uint64_t zero = 0xF6D7'0000'0000'0000;

// Between calls the count lags a little, and can be below zero.
inline std::uint64_t countIn(std::uint64_t value) {
  constexpr std::uint64_t largest = std::uint64_t{1} << 47;
  return value - zero < largest ? value - zero : 0;
}

// Returns the count and starts it again.
inline std::uint64_t take() {
  const std::uint64_t count = countIn(mpisim_executed);
  mpisim_executed = zero;
  // It grows with the count.
  hookArea.renewFillAllowance();
  asm volatile("xorl %%r11d, %%r11d; pxor %%xmm15, %%xmm15" ::: "r11", "xmm15");
  return count;
}

// The count since take(), in a program that a signal has interrupted.
inline std::uint64_t peek(const ucontext_t& interrupted) {
  std::uint64_t vector = 0;
  std::memcpy(&vector, &interrupted.uc_mcontext.fpregs->_xmm[15], sizeof vector);
  return std::max(
      {countIn(mpisim_executed), countIn(interrupted.uc_mcontext.gregs[REG_R11]), countIn(vector)});
}

}  // namespace mpisim::instruction_counter
