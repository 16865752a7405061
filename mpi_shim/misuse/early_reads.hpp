// Names the line that reads the buffer of a pending receive.
#pragma once

#include "simcore/base/ids.hpp"

namespace mpisim::shim {

// As a call returns while a receive is pending.
void noteReturnTo(Address site);
// Whether the code that the rank is about to run should be watched.
bool wantsReadWatch();

}  // namespace mpisim::shim
