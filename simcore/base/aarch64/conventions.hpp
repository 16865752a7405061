#pragma once

namespace mpisim::machine {

// As DWARF numbers them.
constexpr int kFramePointerRegister = 29;
constexpr int kStackPointerRegister = 31;

// Whether the saved frame pointer and return address always lie just below the caller's stack pointer.
constexpr bool kRecordEndsFrame = false;

// IEEE 754's binary128.
using Quad = long double;

}  // namespace mpisim::machine
