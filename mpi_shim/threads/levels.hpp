// What MPI allows the threads of a rank.
#pragma once

#include "mpi_shim/core/rank_state.hpp"

namespace mpisim::threads {

// For a rank that has a scheduler. Other threads may run first.
void beginMpiCall(shim::Call& call);
void endMpiCall(const shim::Call& call);

// The call of the thread whose blocking request this is, or null. Also for a rank that is suspended.
const shim::Call* callBlockedOn(RequestId request);

// These stop the rank if another thread is in a collective on the communicator, or waits for the request.
void enterCollective(const shim::Communicator& comm);
void rejectSharedRequests(std::span<const RequestId> requests);

}  // namespace mpisim::threads
