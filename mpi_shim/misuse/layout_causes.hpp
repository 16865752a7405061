// Where a derived datatype reaches the wrong memory, says which of its properties makes it so.
#pragma once

#include "mpi_shim/datatypes/buffer.hpp"
#include "mpi_shim/errors/mistake.hpp"

namespace mpisim::shim {

// For a buffer that reaches beyond its `room` bytes. Does nothing if its data alone would not fit either.
void blameGaps(const Buffer& buffer, Address room, Mistake& mistake);

// Whether an array of this struct datatype cannot line up with one of structures of that size.
bool driftsAcross(const Buffer& buffer, std::size_t structureSize);
// For a buffer whose first element fits its memory, and whose second does not. The size may be 0.
Mistake wrongExtent(const Buffer& buffer, std::size_t structureSize);

}  // namespace mpisim::shim
