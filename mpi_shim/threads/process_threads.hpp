// What the rest of a rank's libc needs to know of its threads.
#pragma once

#include <optional>

#include "mpi_shim/libc/process.hpp"

namespace mpisim::threads {

// Starts, in the rank that is beginning, those that the constructors of libraries asked for.
void startBootThreads();

// Answers futex and sched_yield.
std::optional<long> threadCall(const libc::SystemCall& call);

// How many the rank is told that it has: its share of its node's cores, and at least OMP_NUM_THREADS.
// Before the ranks begin, only that is known.
int processors();

}  // namespace mpisim::threads
