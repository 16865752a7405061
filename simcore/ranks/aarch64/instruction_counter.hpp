// Reads the count of instructions, which a loop keeps in x15.
#pragma once

#include <ucontext.h>

#include <algorithm>

#include "simcore/ranks/counter_value.hpp"

namespace mpisim::instruction_counter {

// Returns the count and starts it again.
inline std::uint64_t take() {
  const std::uint64_t count = takeFromMemory();
  asm volatile("mov x15, xzr" ::: "x15");
  return count;
}

// The count since take(), in a program that a signal has interrupted.
inline std::uint64_t peek(const ucontext_t& interrupted) {
  return std::max(countIn(mpisim_executed), countIn(interrupted.uc_mcontext.regs[15]));
}

}  // namespace mpisim::instruction_counter
