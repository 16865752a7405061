#pragma once

#include "mpi_shim/watch/watch.hpp"

namespace mpisim::shim {

// Stops the rank if the access is to the heap, but not to a live block. Else returns a range in which any
// access is as good. That need not hold this one, if it is only tolerated.
Range checkHeapBounds(const Accesses& access);

}  // namespace mpisim::shim
