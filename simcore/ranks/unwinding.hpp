#pragma once

#include <vector>

#include "simcore/base/ids.hpp"

namespace mpisim {

// The return addresses on the calling stack, innermost first, without mpisim's own. Under a signal
// handler, it starts at the interrupted instruction.
std::vector<Address> unwindStack();

// Under a signal handler: where the frame of the interrupted function begins; 0 if that is not known.
Address frameOfInterruptedFunction();

// For the handler of faults: if a damaged stack has led unwindStack() astray, makes it return what it has.
void abandonUnwinding();

}  // namespace mpisim
