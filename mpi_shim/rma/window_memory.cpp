#include "mpi_shim/rma/window_memory.hpp"

#include <fmt/core.h>

#include "mpi_shim/misuse/freed_buffers.hpp"
#include "simcore/protocol/port.hpp"

namespace mpisim::shim {
namespace {

Mistake memoryGone(Fate fate, Place user, const Origin& created, const void* memory) {
  const bool freed = fate == Fate::Freed;
  return withFreeingPlace(
      {.code = "window-memory-gone",
       .message = freed ? "the memory of the window made at {@1} was freed while the window still exists"
                        : "the window made at {@1} exposes a local variable that has gone out of scope",
       .fix = freed ? "Call MPI_Win_free first and free the memory afterwards. MPI_Win_free itself frees "
                      "memory that came from MPI_Win_allocate."
                    : "Let MPI_Win_allocate provide the memory, or take it from malloc.",
       .places = {std::move(user), placeOf(port::rank(), created, "makes the window")}},
      memory);
}

Mistake notAttached(const WindowAccess& access, int target) {
  return {.code = "rma-outside-window",
          .message = fmt::format("{} reaches memory that rank {} has not attached to the dynamic window",
                                 access.origin.call(), target),
          .fix =
              "Pass as target_disp the address that the target got from MPI_Get_address, and keep the "
              "memory attached until the access has completed."};
}

}  // namespace

bool WindowShape::holds(MPI_Aint displacement, ByteRange reach) const {
  const __int128_t start = static_cast<__int128_t>(displacement) * unit;
  return start + reach.begin >= 0 && start + reach.end <= size;
}

Mistake outsideWindow(const char* call, int target, WindowShape shape, MPI_Aint displacement,
                      ByteRange reach) {
  const __int128_t start = static_cast<__int128_t>(displacement) * shape.unit;
  return {.code = "rma-outside-window",
          .message = fmt::format("{} reaches bytes {} to {} of rank {}'s window, which has {} bytes", call,
                                 start + reach.begin, start + reach.end - 1, target, shape.size),
          .fix =
              "Keep target_disp and target_count within the target's window. A window's size is given in "
              "bytes, as in n * sizeof(int), and target_disp in units of its disp_unit.",
          .notes = {fmt::format("target_disp is {}, and rank {} made its window with a disp_unit of {}.",
                                displacement, target, shape.unit)}};
}

void WindowMemory::locate(WindowAccess& access, const Communicator& comm) const {
  const ByteRange reach = access.reach();
  access.valid = dynamic ? isAttached(access) : shape.holds(access.displacement, reach);
  const auto place = [&] { return placeOf(comm.group.worldRank(access.from), access.origin, "accesses it"); };
  if (!access.valid) {
    Mistake mistake = dynamic
                          ? notAttached(access, comm.rank)
                          : outsideWindow(access.origin.call(), comm.rank, shape, access.displacement, reach);
    mistake.places = {place()};
    return reportError(std::move(mistake));
  }
  access.at =
      reinterpret_cast<std::byte*>(reinterpret_cast<Address>(base) + access.displacement * shape.unit);
  if (const Fate found = fateOf(access.at + reach.begin); found != Fate::Alive) {
    access.valid = false;
    reportError(memoryGone(found, place(), created, base));
  }
}

Fate WindowMemory::fate() const { return shape.size > 0 ? fateOf(base, variable) : Fate::Alive; }

void WindowMemory::checkAtFree() const {
  if (fate() != Fate::Freed) return requireAlive();
  reportWarning(memoryGone(Fate::Freed, here("comes too late"), created, base));
}

void WindowMemory::requireAlive() const {
  if (fate() != Fate::Alive) stopWithError(memoryGone(fate(), here("still uses the window"), created, base));
}

bool WindowMemory::isAttached(Address begin, Address end) const {
  auto region = attached_.upper_bound(begin);
  if (region == attached_.begin()) return false;
  for (--region; region != attached_.end() && region->first <= begin; ++region) {
    if (end <= region->second) return begin <= end;
    begin = std::max(begin, region->second);
  }
  return false;
}

bool WindowMemory::isAttached(const WindowAccess& access) const {
  for (const Run& run : access.runs) {
    for (MPI_Count index = 0; index < run.repeat; ++index) {
      const Address begin = static_cast<Address>(access.displacement) + run.offset + index * run.stride;
      if (!isAttached(begin, begin + run.bytes)) return false;
    }
  }
  return true;
}

void WindowMemory::attach(Address address, MPI_Aint size) {
  const auto after = attached_.lower_bound(address + size);
  if (size > 0 && after != attached_.begin() && std::prev(after)->second > address) {
    rejectArgument(MPI_ERR_RMA_ATTACH, "part of this memory is already attached to the window",
                   "Attach each byte once, or call MPI_Win_detach first.");
  }
  Address& end = attached_[address];
  end = std::max(end, address + size);
}

void WindowMemory::detach(Address address) {
  if (attached_.erase(address) == 0) {
    rejectArgument(MPI_ERR_BASE, "no memory is attached to the window at this address",
                   "Pass the same address as to MPI_Win_attach.");
  }
}

}  // namespace mpisim::shim
