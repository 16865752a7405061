// What the base of the shim needs from the families of calls that build on it.
#pragma once

#include "mpi_shim/core/object.hpp"

namespace mpisim::shim {

// Runs the delete callbacks of a communicator's or datatype's attributes, newest first.
void deleteAttributes(HandleKind kind, std::uintptr_t handle);
// Runs the copy callbacks, as for MPI_Type_dup.
void copyAttributes(HandleKind kind, std::uintptr_t from, std::uintptr_t to);

}  // namespace mpisim::shim
