// What a rank has left undone when it calls MPI_Finalize.
#pragma once

namespace mpisim::shim {

void reportPendingRequests();
void reportLeakedHandles();

}  // namespace mpisim::shim
