// The thread-locals of a thread that glibc has not started. An address is as machine::threadStorage gives it.
#pragma once

#include "simcore/ranks/address_space.hpp"

namespace mpisim {

// Fresh thread-locals of every loaded file, from the caller's malloc.
Address makeThreadStorage();
void freeThreadStorage(Address storage);
// Without those of files that were loaded late.
Range threadLocalsIn(Address storage);

}  // namespace mpisim
