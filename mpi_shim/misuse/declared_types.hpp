// Compares a datatype with what the program declared at a buffer's address.
#pragma once

#include <optional>

#include "mpi_shim/datatypes/buffer.hpp"
#include "mpi_shim/errors/mistake.hpp"
#include "mpi_shim/variables/variable_query.hpp"
#include "simcore/ranks/this_rank.hpp"

namespace mpisim::shim {

struct TypeObjection {
  Mistake mistake;
  bool harmless = false;  // the data arrives intact on any usual machine
};

// For a buffer of one basic type. `variable` is the one at its first byte, if that is known.
std::optional<TypeObjection> objectToType(const Buffer& buffer, const this_rank::Region& region,
                                          const std::optional<DeclaredVariable>& variable);

// Whether the two basic types are stored alike, as MPI_INT and MPI_INT32_T are.
bool storedAlike(const Datatype& first, const Datatype& second);

}  // namespace mpisim::shim
