// What a call of the C library costs, since its code was not compiled to count itself.
#pragma once

#include <cstdint>
#include <string_view>

namespace mpisim::rewriting {

// The value that a cost grows with.
enum class Size : std::uint8_t { None, Argument2, Argument3, ArgumentProduct, Result };

struct LibraryCost {
  int instructions = 0;
  Size size = Size::None;
  // The size, times 2 to this power, is added to `instructions`.
  int scale = 0;
};

// Whether it computes a floating-point number from another.
bool isMathFunction(std::string_view function);
// Null if the function has no listed cost.
const LibraryCost* libraryCost(std::string_view function);

}  // namespace mpisim::rewriting
