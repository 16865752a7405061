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

// A block for the program, or null. `site` is the return address of its call.
void* allocate(std::size_t size, std::size_t alignment, std::uint8_t fill, Address site);
// A zeroed block in addressMap().shimHeap, or null.
void* allocateForShim(std::size_t size, std::size_t alignment);
// False if `block` is not the start of a live block of this rank.
bool release(void* block, Address site);
// Changes the size of a live block, if that is possible without moving it.
bool resize(void* block, std::size_t size, std::uint8_t fill, Address site);
// Ends the rank if it is seen to have written outside its blocks.
void verifyHeap();

// Must come before the kernel is given a pointer to one of the program's globals.
void exposeMemoryToKernel();
// Must come before the engine calls a function of libc that blocks signals. Needs no running rank.
void unprotectLibraries();

[[noreturn]] void end(int status);
[[noreturn]] void crash(CrashCause cause, int signal, std::string_view detail = {}, const Region& block = {});

}  // namespace mpisim::this_rank
