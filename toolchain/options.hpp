#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "toolchain/words.hpp"

namespace mpisim::toolchain {

enum class Family : std::uint8_t { Gcc, Clang };

// An option that a compiler gets unless the user has a say in the matter.
struct DefaultOption {
  std::string_view option;
  std::array<std::string_view, 4> rivals;  // how the user's options on the matter begin
  bool suitsFortran = true;
};

}  // namespace mpisim::toolchain
