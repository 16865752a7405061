// Finds accesses to the same bytes of a window that nothing puts in order, and whose outcome MPI leaves
// undefined.
#pragma once

#include "mpi_shim/rma/window_memory.hpp"

namespace mpisim::shim {

// The accesses are concurrent and have been located. Reports the first conflict among them, and marks
// those that are contested.
void findConflicts(std::span<WindowAccess> accesses, const WindowMemory& memory, const Communicator& comm);

// Reports an access to bytes that the target itself has changed since it opened the epoch, when its window
// held `before`. The current call closes the epoch.
void findLocalStores(std::span<const WindowAccess> accesses, const WindowMemory& memory, Bytes before,
                     const Origin& opened, const Communicator& comm);

}  // namespace mpisim::shim
