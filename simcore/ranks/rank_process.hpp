// What the per-rank libc needs from the host, to make the running rank look like a process.
#pragma once

#include <string_view>

#include "simcore/ranks/crash.hpp"
#include "simcore/ranks/this_rank.hpp"

namespace mpisim::this_rank {

// Private to each rank, like mpiState.
inline struct LibcState {
  void* process = nullptr;
  bool exiting = false;
} libcState;

RankId id();

// Zeroed memory from the rank's heap, or null.
void* allocate(std::size_t size, std::size_t alignment);
// False if `block` is not the start of a live block.
bool release(void* block);
// Changes the size of a live block, if that is possible without moving it.
bool resize(void* block, std::size_t size);

// Must come before the kernel is given a pointer to one of the program's globals.
void exposeMemoryToKernel();

[[noreturn]] void end(int status);
[[noreturn]] void crash(CrashCause cause, int signal, std::string_view detail = {});

}  // namespace mpisim::this_rank
