// Under `run`, the threads that the running one has woken. A library whose work is not counted, such as BLAS,
// has shared that work with them.
#pragma once

#include "mpi_shim/threads/thread.hpp"

namespace mpisim::threads {

void forgetHelpers();
void noteHelper(ThreadId id);
// Those that they and the running thread can use together.
int coresWithHelpers();

}  // namespace mpisim::threads
