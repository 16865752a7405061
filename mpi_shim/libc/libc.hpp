// Makes the C and C++ runtimes behave, for each rank, as if the rank were a process of its own.
#pragma once

#include "simcore/ranks/program_layout.hpp"

namespace mpisim::libc {

using MainFunction = int (*)(int count, char** arguments, char** environment);

// Until this is called, what the libraries allocate counts as part of each rank's starting memory.
void leaveBoot();

// Redirects the libraries' ways to the kernel. Returns the memory that was allocated for the ranks.
std::vector<Range> prepare(const ProgramLayout& layout, MainFunction main, char** arguments);

// The same for a rank's own process, which then goes on as usual. The second is called as the rank.
void prepareOwnProcess(const ProgramLayout& layout);
void startOwnProcess();

// The whole life of a rank: constructors, main, exit handlers and destructors.
[[noreturn]] void runProgram();

// As the kernel would answer the running rank.
long simulateSystemCall(long number, const long* arguments);

}  // namespace mpisim::libc
