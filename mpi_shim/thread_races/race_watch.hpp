// Under `check`, looks for data races between the threads of a rank. All of these are for a rank that has
// threads.
#pragma once

#include <optional>

#include "mpi_shim/thread_races/race_detector.hpp"
#include "mpi_shim/watch/watch.hpp"

namespace mpisim::shim {
struct Buffer;
}

namespace mpisim::threads {

// What a thread does before an MPI call is taken to come before all that follows any later call that hears
// from others. Messages may well order them, and if they do not, another schedule has the calls the other way
// round.
void noteMpiCallBegun();
void noteMpiCallAnswered();
void noteBufferUsed(const shim::Buffer& buffer, std::int64_t bytes, shim::Access access);

// Another thread's use of `object` that is in no order with this one, which is the current MPI call's.
std::optional<ThreadAccess> rivalUseOf(const void* object);

}  // namespace mpisim::threads
