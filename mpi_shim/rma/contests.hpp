#pragma once

#include "mpi_shim/rma/batch.hpp"

namespace mpisim::shim {

// Marks those of some concurrent, located accesses whose order anyone can tell.
void markContested(std::span<WindowAccess> accesses);

}  // namespace mpisim::shim
