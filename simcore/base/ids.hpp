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

constexpr std::uint32_t kNone = ~0U;

// The values of the MPI standard ABI.
constexpr int kAnySource = -1;
constexpr int kAnyTag = -2;

// An MPI call, by its position in `callNames`. 0 stands for none.
using CallId = std::uint16_t;
// Such as "MPI_Send". Set once, before any rank runs, by whoever provides the calls.
inline const char* const* callNames = nullptr;
inline std::size_t callCount = 0;

// Where in the user's program an operation began.
struct Origin {
  Origin() = default;
  Origin(Address returnAddress, CallId id) : word(returnAddress << 16 >> 16 | Address{id} << 48) {}

  // The union has it stored in one piece. Loading what was just stored in two would stall.
  union {
    struct {
      Address site : 48;  // return address into the user's code
      Address callId : 16;
    };
    std::uint64_t word = 0;
  };

  const char* call() const { return callId == 0 ? "" : callNames[callId]; }
};

}  // namespace mpisim
