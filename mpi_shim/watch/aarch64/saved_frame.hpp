#pragma once

#include <array>
#include <span>

#include "simcore/base/hook_area.hpp"

namespace mpisim::hooks {

// The program's registers, as the routines push them.
struct SavedFrame {
  std::uint64_t result() const { return arguments[0]; }
  const std::uint64_t* onStack() const { return &returnAddress + 1; }
  std::span<const std::uint64_t> temporaries() const { return x8to18; }
  static Address distanceFromSlot() { return hookArea.spilled[0]; }
  // Its halves are the numbers in the two no-ops that follow the call.
  std::uint32_t code() const {
    const auto* noOps = reinterpret_cast<const std::uint32_t*>(returnAddress);
    return (noOps[0] >> 5U & 0xffffU) | noOps[1] >> 5U << 16U;
  }

  std::array<std::uint64_t, 8> arguments;
  std::array<std::uint64_t, 9> x8to18;  // without the two that inserted code has
  std::uint64_t flags;
  std::array<std::uint64_t, 2> x30AndPadding;
  std::uint64_t x29;
  Address returnAddress;
};

}  // namespace mpisim::hooks
