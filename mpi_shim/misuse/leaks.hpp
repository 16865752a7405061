// What a rank has left undone when it ends.
#pragma once

namespace mpisim::shim {

void reportPendingRequests();
void reportLeakedHandles();

}  // namespace mpisim::shim
