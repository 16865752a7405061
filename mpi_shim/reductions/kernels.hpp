// The arithmetic of MPI's predefined reduction operations.
#pragma once

#include <mpi.h>

#include <cstddef>

namespace mpisim::shim {

// inout[i] = in[i] op inout[i], over `bytes` bytes of packed elements at any alignment.
// A pure function, so the engine may call it too.
using Kernel = void (*)(const std::byte* in, std::byte* inout, std::size_t bytes);

// Null if the standard does not define `op` for the predefined datatype `element`.
Kernel kernelFor(MPI_Op op, MPI_Datatype element);

}  // namespace mpisim::shim
