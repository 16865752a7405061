// The ways in which a process comes to run ranks.
#pragma once

#include "mpi_shim/libc/libc.hpp"
#include "simcore/ranks/fiber_host.hpp"

namespace mpisim {

struct ProgramStart {
  libc::MainFunction main;
  char** arguments;
};

// Completes the options with what libc needs.
RankHost& startRanksAsFibers(const ProgramStart& program, FiberHostOptions options);

// In a process that an engine has started, directly or not. It returns if the process is to go on as a part
// of one rank, and as that rank.
void joinEngine(const ProgramStart& program);

}  // namespace mpisim
