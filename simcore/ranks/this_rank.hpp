// What the shim can ask about the memory of the running rank.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "simcore/base/ids.hpp"

namespace mpisim::this_rank {

// One pointer that is private to each rank and starts as null: the root of the shim's MPI state.
// It is also in place during describeCall.
inline void* mpiState = nullptr;

// Set once by the shim. Runs as the rank, after its exit handlers and destructors.
inline void (*atExit)(int status) = nullptr;
// Likewise. Answers RankHost::describeCall, with the rank's memory in place, and only reads.
inline std::string (*describeCall)(std::optional<RequestId> request) = nullptr;

// True on a host that was made for exploring.
inline bool scrubbing = false;
void scrubDeadStack();
// Zeroes the stack just below the caller, and the scratch registers. What the engine left there
// would otherwise end up in uninitialised variables, where it makes equal states look different.
[[gnu::always_inline]] inline void scrub() {
  if (scrubbing) scrubDeadStack();
}

// Return addresses, innermost first, without mpisim's own.
std::vector<Address> backtrace();

enum class Storage : std::uint8_t { Unknown, Heap, FreedHeap, Stack, Global, ReadOnly };

// A heap block with the size that was asked for, the rank's whole stack, or a segment of a program file.
struct Region {
  Storage storage = Storage::Unknown;
  Address begin = 0;
  Address end = 0;
};
Region regionAround(const void* address);

}  // namespace mpisim::this_rank
