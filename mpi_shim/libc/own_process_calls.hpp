// The system calls of a rank that has processes of its own. Most reach the kernel: simulated are only its
// standard streams, clocks, identity and randomness, and under `check` the files that it could change.
#pragma once

#include "mpi_shim/libc/descriptors.hpp"
#include "mpi_shim/libc/redirections.hpp"

namespace mpisim::libc {

// Each answers the calls of its topic that are not the kernel's.
std::optional<long> standInCall(const SystemCall& call);
std::optional<long> ownPathCall(const SystemCall& call);

long ownProcessCall(const SystemCall& call);
long passToKernel(const SystemCall& call);

// As fileOf and addDescriptor. A real descriptor is given as a stored file, which only `run` can use.
OpenFile* ownFileOf(int descriptor);
long addStandIn(const OpenFile& file);

void redirectOwnProcess(Runtimes& runtimes);
// Of a process that starts.
void noteRealDirectory();

}  // namespace mpisim::libc
