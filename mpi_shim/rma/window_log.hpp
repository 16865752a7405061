// Tells the engine's log of accesses what is done with one window, and what order MPI promises for it.
//
// An access is logged by its target, which alone knows its addresses and the lock that it is under. Its
// origin only says when it begins. Under `run` no order is kept, as that costs time for every rank with each
// message: the log sees only accesses that are concurrent for sure, because they arrive together.
#pragma once

#include "mpi_shim/rma/window_memory.hpp"

namespace mpisim::shim {

class WindowLog {
 public:
  enum class Arrival : std::uint8_t {
    Closing,  // in the call that ends the target's fence or post epoch
    Posted,   // earlier in a post epoch
    Unchecked,
    SharedLock,
    ExclusiveLock,
  };

  WindowLog(const Communicator& comm, const WindowMemory& memory) : comm_(comm), memory_(memory) {}

  // For a shared window: where this rank sees all of it.
  void share(const std::byte* whole) { whole_ = reinterpret_cast<Address>(whole); }
  bool isShared() const { return whole_ != 0; }
  // An access of this rank to bytes that it sees of the window. The caller says what kind it is.
  ResourceAccess accessTo(const Stripe& bytes) const;

  // At the origin. Its target is MPI_ANY_SOURCE for MPI_Win_lock_all.
  void beginAccess(int target) const;
  void flushed(int target) const;
  void beginLock(int target, LockKind kind, bool unchecked) const;
  void endLock(int target) const;
  // With MPI_MODE_NOCHECK: the first two at the origin, the last at the target.
  void beginUncheckedStart(std::span<const int> targets) const;
  void endUncheckedStart() const;
  void postUnchecked(std::span<const int> origins) const;

  // At the target.
  void arrived(std::span<const WindowAccess> accesses, Arrival arrival);
  void granted(int origin, LockKind kind) const;
  void released(int origin, LockKind kind) const;
  void posted() const;
  void closeExposure();
  void leaveFence() const;

 private:
  // What a key of the log stands for.
  enum class Key : std::uint8_t {
    Begun,
    Flushed,
    Exposure,
    Opened,
    Fenced,
    Unlocked,
    UnlockedExclusive,
    Lock,
    Start
  };

  std::uint64_t keyOf(Key key, int target, int origin = 0) const;
  std::uint64_t memoryOf(int rank) const;
  std::uint64_t assertionsOf(WindowUse use) const;
  void order(Ordering::Kind kind, Key key, int forRank) const;
  void describe(const WindowAccess& access, Arrival arrival, std::vector<ResourceAccess>& into) const;
  ResourceAccess posting(int origin, int target) const;

  const Communicator& comm_;
  const WindowMemory& memory_;
  Address whole_ = 0;
  bool holdsExposure_ = false;  // accesses that last until this rank's fence or post epoch ends
};

}  // namespace mpisim::shim
