// A rank in a process of its own, and the processes that it starts. docs/internals/processes.md explains
// them.
#pragma once

#include <span>
#include <string_view>

namespace mpisim::own_process {

// All of these need this_rank::hasOwnProcess.

// Counts the rank's processes, from 0 for the one that a launcher would start.
unsigned serialNumber();
// True for that first process, and for one that has called MPI. The end of any other is no finding.
bool speaksForRank();
bool hasChildren();
std::string_view jobDirectory();
// The descriptor that leads to the engine, which the program must not close.
int reservedDescriptor();
// Before the process becomes another program.
void prepareExec();
// The entries of the environment without which a program would not be part of the rank.
std::span<const char* const> bindingVariables();

}  // namespace mpisim::own_process
