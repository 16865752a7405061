#pragma once

namespace mpisim::machine {

// As DWARF numbers them.
constexpr int kFramePointerRegister = 6;
constexpr int kStackPointerRegister = 7;

// Whether the saved frame pointer and return address always lie just below the caller's stack pointer.
constexpr bool kRecordEndsFrame = true;

// IEEE 754's binary128.
using Quad = __float128;

}  // namespace mpisim::machine
