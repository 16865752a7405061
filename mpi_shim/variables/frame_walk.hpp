// Finds a frame on the current stack. Call as the engine. Unwinding takes microseconds, so a walk is
// remembered, and reused while the stack holds the same return addresses in the same places.
#pragma once

#include <optional>

#include "simcore/base/ids.hpp"

namespace mpisim {

struct StackFrame {
  Address resumesAt = 0;  // the return address of the call that it is making
  Address stackPointer = 0;
  Address framePointer = 0;
  Address frameAddress = 0;  // DWARF's canonical frame address: where the caller's frame begins
};

std::optional<StackFrame> frameHolding(Address address);
std::optional<StackFrame> frameResumingAt(Address returnAddress);
// The innermost above `stackPointer` whose return address is accepted.
std::optional<StackFrame> frameAbove(Address stackPointer, bool (*accepts)(Address returnAddress));
// Of the live function whose __builtin_frame_address(0) is given. A rank may call this too.
Address callerStackPointer(const void* record);

}  // namespace mpisim
