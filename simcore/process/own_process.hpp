// A rank in a process of its own, and the processes that it starts. docs/internals/processes.md explains
// them.
#pragma once

#include <span>
#include <string_view>

#include "simcore/findings/finding.hpp"

namespace mpisim::own_process {

// All of these need this_rank::hasOwnProcess.

// Counts the rank's processes, from 0 for the one that a launcher would start.
unsigned serialNumber();
// Which random bytes the process gets next.
std::int64_t randomStream();
// True for that first process, and for one that has called MPI. The end of any other is no finding.
bool speaksForRank();
bool hasChildren();
// With --work, what a rank does outside MPI is timed. It must be charged before each use of the port.
void setInMpi(bool inMpi);
void chargeMeasuredWork();  // may be called for any rank
std::string_view jobDirectory();
// The descriptor that leads to the engine, which the program must not close.
int reservedDescriptor();
// For the whole job: whether any rank has listened on a socket.
void noteListening();
bool hasAnyRankListened();
// Before the process becomes another program.
void prepareExec();
// The entries of the environment without which a program would not be part of the rank.
std::span<const char* const> bindingVariables();

}  // namespace mpisim::own_process

// For a Python program, whose MPI calls are made by mpi4py. The first three may be called for any rank.
namespace mpisim::script {

bool isThisRank();
// The interpreter is gone, and the process is about to exit.
bool isOver();
// For a thread that is about to wait for one of Python's locks, and cannot be asked for its line meanwhile.
void noteWaitingLine();
// For a call that returns an error. If nothing catches the exception for it, the rank ends with this finding.
void noteRejection(const Finding& finding);

}  // namespace mpisim::script
