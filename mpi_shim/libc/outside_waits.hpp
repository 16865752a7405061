// Waits for what another real process does. The kernel would stop all the threads of the rank, so these look
// from time to time, and let the others run in between.
#pragma once

#include <functional>

#include "mpi_shim/libc/process.hpp"

namespace mpisim::libc {

// False if `limit` real seconds have passed first.
bool awaitOutside(const std::function<bool()>& isOver, Seconds limit);

// Answers those calls on real descriptors and children that would block while the rank has other threads.
std::optional<long> outsideCall(const SystemCall& call);

}  // namespace mpisim::libc
