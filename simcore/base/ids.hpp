#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace mpisim {

// A rank of MPI_COMM_WORLD.
using RankId = std::int32_t;
// Chosen by the rank that owns the request: small, and reused once the request has completed.
using RequestId = std::uint32_t;
// Separates the traffic of one communicator, window or file from all others.
using ContextId = std::uint64_t;
using Address = std::uintptr_t;
using Seconds = double;
using Bytes = std::span<const std::byte>;

// The values of the MPI standard ABI.
constexpr int kAnySource = -1;
constexpr int kAnyTag = -2;

// Where in the user's program an operation began.
struct Origin {
  Address site = 0;       // return address into the user's code
  const char* call = "";  // a string literal, such as "MPI_Send"
};

}  // namespace mpisim
