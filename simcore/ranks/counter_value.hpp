// The count that code from the compiler wrappers keeps of its own instructions.
//
// It is in `mpisim_executed` at every call out of the program. Inside a loop it may be in a register instead,
// as a store on every round is slow. It starts from a value that no program's data is likely to be near,
// which tells it from whatever else that register holds.
#pragma once

#include <cstdint>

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

// Returns the count in memory and starts it again.
inline std::uint64_t takeFromMemory() {
  const std::uint64_t count = countIn(mpisim_executed);
  mpisim_executed = zero;
  // It grows with the count.
  hookArea.renewFillAllowance();
  return count;
}

}  // namespace mpisim::instruction_counter
