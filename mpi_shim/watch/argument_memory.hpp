// The memory that a library call uses, from its arguments and the plugin's description of it.
#pragma once

#include "mpi_shim/watch/hooks.hpp"
#include "simcore/ranks/address_space.hpp"

namespace mpisim::shim {

// Calls `visit` with each piece, which may be empty.
void forEachPiece(const hooks::Arguments& arguments, ArgumentCode code, Address site,
                  void (*visit)(Range piece, ArgumentCode code, Address site));

}  // namespace mpisim::shim
