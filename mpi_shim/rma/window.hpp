#pragma once

#include <set>

#include "mpi_shim/info/info.hpp"
#include "mpi_shim/rma/outbox.hpp"
#include "mpi_shim/rma/shared_memory.hpp"
#include "mpi_shim/rma/target.hpp"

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

struct Window final : ErrorSource {
  explicit Window(Ref<Communicator> own) : ErrorSource(HandleKind::Win), comm(std::move(own)) {}

  // Null if only that rank knows it.
  const WindowShape* shapeOf(int rank) const;
  bool isCopied() const { return shared && shared->isCopied(); }
  PeerAndTag envelope() const { return {.oddFence = target->oddFence()}; }

  void openEpoch(Epoch opened);
  // Whether this rank may have learnt anything from another since its epoch began.
  bool heardSinceOpening();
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

  Outbox outbox{*comm};
  Epoch epoch = Epoch::None;
  bool heard = false;
  Origin epochChanged;       // the call that opened the epoch, or closed the last one
  Origin lockAfterFence;     // a lock straight after a fence that did not end the fence epochs
  std::vector<int> started;  // sorted
  // The targets that are locked, and whether they were told so.
  std::map<int, bool> locks;
  bool locksOnFirstAccess = false;  // under MPI_Win_lock_all
  // Under `check`: the targets that know of this rank's exclusive locks, and whether it knows of another's.
  std::set<int> warnedOfRival;
  bool hasRival = false;

  std::unique_ptr<Target> target;
  std::unique_ptr<Expected> completions;  // from MPI_Win_post to MPI_Win_wait
  Origin posted;
};

inline Window& windowOf(MPI_Win handle) { return objectOf<Window>(handle); }

// With MPI_ERR_RMA_SYNC. `related`, if it is a call, is shown as {@1}.
[[noreturn]] void rejectSynchronisation(std::string message, std::string fix, const Origin& related = {},
                                        const char* label = "");
// `allowed` is the assertions that the current call takes.
void checkAssertion(int assertion, int allowed);

// The envelope of a batch under a lock. It asks for the lock that MPI_Win_lock_all put off.
PeerAndTag passiveEnvelope(Window& window, int target);

}  // namespace mpisim::shim
