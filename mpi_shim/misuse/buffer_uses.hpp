#pragma once

#include "mpi_shim/datatypes/buffer.hpp"
#include "mpi_shim/watch/watch.hpp"

namespace mpisim::shim {

// Tells those who look for races that the current call reads a buffer, or has data for its first `bytes`
// bytes.
void noteUseOf(const Buffer& buffer, MPI_Count bytes, Access access);

}  // namespace mpisim::shim
