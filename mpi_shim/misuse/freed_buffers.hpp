// Tells who freed memory that MPI still needed.
#pragma once

#include "mpi_shim/core/rank_state.hpp"
#include "mpi_shim/errors/mistake.hpp"
#include "mpi_shim/misuse/buffer_watch.hpp"
#include "mpi_shim/misuse/fortran_buffers.hpp"

namespace mpisim::shim {

// For a block that the running rank's program is about to free, by the call that returns to `caller`.
inline void beforeFreeing(const void* block, const void* caller) {
  if (justLent.routine != nullptr) [[unlikely]]
    checkNotTemporary(block, caller);
  if (this_rank::mpiState != nullptr &&
      (rankState().pendingWrites != nullptr || rankState().pendingReads != nullptr))
    notePendingBuffersFreed(block);
}

// Adds the line that freed the memory at this address, if the heap still knows it.
Mistake withFreeingPlace(Mistake mistake, const void* address);

}  // namespace mpisim::shim
