// How a handle that is not predefined holds its kind and its id.
//
// Ids are reused at once, so that a rank's state holds no history. To tell a stale copy from the handle that
// has its id now, a small id is stamped with a hash of the call that made it. A stale copy then passes only
// if the same line has made the new object from the same arguments.
#pragma once

#include "mpi_shim/core/rank_state.hpp"

namespace mpisim::shim {

constexpr std::uintptr_t kIdsPerKind = 1 << 24;
constexpr std::uintptr_t kStampedIds = 1 << 12;
constexpr std::uintptr_t kIsStamped = 1 << 28;

// Below 2^29.
std::uint32_t stampedId(std::uint32_t id, const CallRecord& maker, std::uint64_t distinction = 0);
// At least kIdsPerKind unless the number is an id, stamped or not.
constexpr std::uintptr_t unstamped(std::uintptr_t number) {
  return number - kIsStamped < kIdsPerKind ? number % kStampedIds : number;
}

constexpr std::uintptr_t firstHandleOf(HandleKind kind) {
  return 0x40000000 + static_cast<std::uintptr_t>(kind) * kIdsPerKind;
}
// At least kIdsPerKind unless the handle has that kind.
constexpr std::uintptr_t idOf(HandleKind kind, std::uintptr_t handle) {
  return unstamped(handle - firstHandleOf(kind));
}

[[noreturn]] void refuseMoreHandles();

inline std::uintptr_t handleFor(HandleKind kind, std::uint32_t id) {
  if (id >= kIdsPerKind) refuseMoreHandles();
  return firstHandleOf(kind) + id;
}

}  // namespace mpisim::shim
