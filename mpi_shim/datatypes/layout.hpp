// Works out all that follows from a datatype's blocks.
#pragma once

#include "mpi_shim/datatypes/datatype.hpp"

namespace mpisim::shim {

// Sets the size, bounds and type sequence. Returns false if they do not fit 64 bits.
bool measure(Datatype& type);
// Pads the extent as a C compiler pads a struct, unless the upper bound was given.
void padToAlignment(Datatype& type);
void resize(Datatype& type, MPI_Aint lowerBound, MPI_Aint extent);
// Prepares the type for communication.
void commit(Datatype& type);

}  // namespace mpisim::shim
