// Runs one instruction of interrupted code. The processor lets only a debugger do that, so a copy of the
// instruction runs, with a breakpoint behind it. One that depends on its own address is adapted or emulated.
#pragma once

#include <ucontext.h>

#include "simcore/base/ids.hpp"

namespace mpisim::machine::stepper {

// Sends the code to the copy of its next instruction, unless it is there already.
void begin(mcontext_t& registers);
// Whether it has reached the breakpoint.
bool isDone(const mcontext_t& registers);
// The instruction that the code would be at without a copy.
Address placeOf(const mcontext_t& registers);

}  // namespace mpisim::machine::stepper
