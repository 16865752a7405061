#pragma once

#include <array>
#include <cstring>
#include <span>

#include "simcore/base/ids.hpp"

namespace mpisim::hooks {

// The program's registers, as the routines push them.
struct SavedFrame {
  std::uint64_t result() const { return rax; }
  const std::uint64_t* onStack() const { return &returnAddress + 1; }
  static std::span<const std::uint64_t> temporaries() { return {}; }
  Address distanceFromSlot() const { return r11; }
  // It is the displacement of the no-op that follows the call.
  std::uint32_t code() const {
    std::uint32_t word = 0;
    std::memcpy(&word, reinterpret_cast<const char*>(returnAddress) + 3, sizeof word);
    return word;
  }

  std::array<std::uint64_t, 6> arguments;
  std::uint64_t rax;
  std::uint64_t r10;
  std::uint64_t r11;
  std::array<std::uint64_t, 2> spilled;
  std::uint64_t flags;
  std::uint64_t rbp;
  Address returnAddress;
};

}  // namespace mpisim::hooks
