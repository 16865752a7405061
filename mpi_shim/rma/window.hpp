#pragma once

#include <set>

#include "mpi_shim/info/info.hpp"
#include "mpi_shim/rma/outbox.hpp"
#include "mpi_shim/rma/own_accesses.hpp"
#include "mpi_shim/rma/shared_memory.hpp"
#include "mpi_shim/rma/target.hpp"
#include "simcore/protocol/engine.hpp"

namespace mpisim::shim {

// What lets a rank access other ranks' windows.
enum class Epoch : std::uint8_t {
  None,
  Fence,  // only begins for good with its first access
  Start,
  Locks,
  LockAll,
};

// Consecutive ranks whose windows have the same shape.
struct ShapeRun {
  std::int64_t firstRank = 0;
  WindowShape shape;
};

struct Lock {
  LockKind kind = LockKind::None;  // None under MPI_MODE_NOCHECK
  bool asked = false;              // else its first batch will ask
};

// The kinds of lock that a rank has used.
enum LocksUsed : std::uint8_t { kUsedLockAll = 1, kUsedExclusive = 2 };

struct Window final : ErrorSource {
  explicit Window(Ref<Communicator> copy) : ErrorSource(HandleKind::Win), comm(std::move(copy)) {}

  // Null if only that rank knows it.
  const WindowShape* shapeOf(int rank) const;
  bool isCopied() const { return shared && shared->isCopied(); }
  BatchHeader envelope() const { return {.oddFence = target->oddFence()}; }

  void openEpoch(Epoch opened);
  // Whether this rank may have learnt anything from another since its last fence.
  bool heardSinceFence();
  // Rejects the current call if an epoch is open, other than one of the kind `allowed`.
  void requireNoEpoch(Epoch allowed = Epoch::None) const;
  void requireNotPosted() const;

  const Ref<Communicator> comm;
  WindowMemory memory;
  std::vector<ShapeRun> shapes;
  int flavor = MPI_WIN_FLAVOR_CREATE;
  int model = MPI_WIN_UNIFIED;
  int unitAttribute = 1;
  Hints hints;
  std::unique_ptr<SharedMemory> shared;
  WindowLog log{*comm, memory};
  std::unique_ptr<OwnAccesses> own;  // only under `check`

  Outbox outbox{*comm};
  Epoch epoch = Epoch::None;
  // The machine on which the call that opened the epoch could have returned early, until that has been made
  // up for.
  Variation lazyOpening = Variation::None;
  bool hasFenced = false;
  bool heard = false;
  bool skippedMeeting = false;  // in the last fence
  bool awaitsPosts = false;
  Origin epochChanged;        // the call that opened the epoch, or closed the last one
  Origin lockAfterFence;      // a lock straight after a fence that did not end the fence epochs
  std::vector<int> started;   // sorted
  std::map<int, Lock> locks;  // by target
  std::uint8_t locksUsed = 0;
  bool locksOnFirstAccess = false;  // under MPI_Win_lock_all
  // Under `check`: the targets that know of this rank's exclusive locks, and whether it knows of another's.
  std::set<int> warnedOfRival;
  bool hasRival = false;

  std::unique_ptr<Target> target;
  std::unique_ptr<Expected> completions;  // from MPI_Win_post to MPI_Win_wait
  Origin posted;
};

inline Window& windowOf(MPI_Win handle) { return objectOf<Window>(handle); }
std::span<Window* const> livingWindows();
bool currentCallMayPoll();

// With MPI_ERR_RMA_SYNC. `related`, if it is a call, is shown as {@1}.
[[noreturn]] void rejectSynchronisation(std::string message, std::string fix, const Origin& related = {},
                                        const char* label = "");
// `allowed` is the assertions that the current call takes.
void checkAssertion(int assertion, int allowed);

// Whether this machine has the variation. Unlike port::machineHas, it does not say that this could matter.
bool machineIs(Variation variation);
// Tells `check` that the current call could show whether an epoch was opened lazily.
void noteLazyOpenings();

// The envelope of a batch under a lock. It asks for a lock that was put off.
BatchHeader passiveEnvelope(Window& window, int target);

}  // namespace mpisim::shim
