#include "mpi_shim/watch/heap_bounds.hpp"

namespace mpisim::shim {

Range checkHeapBounds(const Accesses& /*access*/) { return {0, ~Address{} >> 1}; }

}  // namespace mpisim::shim
