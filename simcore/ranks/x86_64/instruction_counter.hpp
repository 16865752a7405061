// Reads the count of instructions, which a loop may keep in %r11 or %xmm15.
#pragma once

#include <ucontext.h>

#include <algorithm>
#include <cstring>

#include "simcore/ranks/counter_value.hpp"

namespace mpisim::instruction_counter {

// Returns the count and starts it again.
inline std::uint64_t take() {
  const std::uint64_t count = takeFromMemory();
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
