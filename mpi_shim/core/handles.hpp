// How a handle that is not predefined holds its kind and its id.
#pragma once

#include "mpi_shim/core/rank_state.hpp"

namespace mpisim::shim {

constexpr std::uintptr_t kIdsPerKind = 1 << 24;

constexpr std::uintptr_t firstHandleOf(HandleKind kind) {
  return 0x40000000 + static_cast<std::uintptr_t>(kind) * kIdsPerKind;
}
// At least kIdsPerKind unless the handle has that kind.
constexpr std::uintptr_t idOf(HandleKind kind, std::uintptr_t handle) { return handle - firstHandleOf(kind); }

[[noreturn]] void refuseMoreHandles();

inline std::uintptr_t handleFor(HandleKind kind, std::uint32_t id) {
  if (id >= kIdsPerKind) refuseMoreHandles();
  return firstHandleOf(kind) + id;
}

}  // namespace mpisim::shim
