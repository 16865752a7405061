// The memory that one rank exposes in a window.
#pragma once

#include <map>

#include "mpi_shim/errors/mistake.hpp"
#include "mpi_shim/misuse/buffer_watch.hpp"
#include "mpi_shim/rma/batch.hpp"

namespace mpisim::shim {

// What each rank tells the others when a window is made.
struct WindowShape {
  MPI_Aint size = 0;
  MPI_Aint unit = 1;

  bool operator==(const WindowShape&) const = default;
  bool holds(MPI_Aint displacement, ByteRange reach) const;
};

// The mistake of an access that `shape` does not hold. It names no place.
Mistake outsideWindow(const char* call, int target, WindowShape shape, MPI_Aint displacement,
                      ByteRange reach);

class WindowMemory {
 public:
  // Sets where the access goes, or reports that it lies outside the window and marks it invalid.
  void locate(WindowAccess& access, const Communicator& comm) const;
  // Stops the rank if the program has freed the memory, or returned from the function that declared it.
  void requireAlive() const;
  // Only warns of memory freed just before its window: no access has reached it, and many programs do so.
  void checkAtFree() const;

  void attach(Address address, MPI_Aint size);
  void detach(Address address);

  std::byte* base = nullptr;
  WindowShape shape;
  Origin created;
  std::uint32_t variable = 0;  // from localVariableAt
  bool dynamic = false;

 private:
  Fate fate() const;
  bool isAttached(const WindowAccess& access) const;
  bool isAttached(Address begin, Address end) const;

  std::map<Address, Address> attached_;  // from begin to end
};

}  // namespace mpisim::shim
