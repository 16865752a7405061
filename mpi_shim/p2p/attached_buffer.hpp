// Buffered sends. The data travels like any other; the attached buffer is only accounted for.
#pragma once

#include "mpi_shim/p2p/messages.hpp"

namespace mpisim::shim {

// Rejects the call unless the attached buffer has room.
void sendBuffered(const Communicator& comm, PeerAndTag to, const Buffer& data, const Origin& origin);
// At MPI_Finalize.
void releaseAttachedBuffers();
// Likewise for the buffer of a communicator that is freed.
void releaseAttachedBuffer(ContextId context);

}  // namespace mpisim::shim
