// Epochs in which the target takes no part: locks and flushes.
#include <fmt/core.h>

#include "mpi_shim/api/rma.hpp"
#include "mpi_shim/collectives/internal.hpp"
#include "mpi_shim/core/rank_state.hpp"
#include "mpi_shim/misuse/checks.hpp"
#include "mpi_shim/rma/window.hpp"
#include "simcore/protocol/port.hpp"

namespace mpisim::shim {
namespace {

enum class Until : std::uint8_t { DoneAtOrigin, DoneAtTarget };

void warnOfRival(Window& window, int target) {
  if (port::exploring() && target != window.comm->rank && window.warnedOfRival.insert(target).second)
    tell(*window.comm, target, Topic::Rival, {}, currentOrigin());
}

void acquire(Window& window, int target, LockKind kind) {
  BatchHeader envelope = window.envelope();
  envelope.acquires = kind;
  tell(*window.comm, target, Topic::Passive, asBytes(withReply(envelope)), currentOrigin());
  expect(blockingRequest(), *window.comm, target, Topic::Reply, ReceiveRole::ServiceReply);
  awaitCompletion();
}

// Whether another rank may be asking for an exclusive lock on this one's window. Only then need `check` try
// every order of this rank's own shared lock among the requests of others, which multiplies the states by
// rank.
bool mayHaveRival(Window& window) {
  if (!port::exploring() || window.hasRival) return window.hasRival;
  const Communicator& comm = *window.comm;
  tell(comm, comm.rank, Topic::Rival, {}, currentOrigin());
  expect(blockingRequest(), comm, MPI_ANY_SOURCE, Topic::Rival, ReceiveRole::Plain);
  window.hasRival = awaitCompletion().rankInCommunicator != comm.rank;
  return window.hasRival;
}

void forgetCompleted(Window& window, std::span<const int> targets) {
  for (const int target : targets) window.log.flushed(target);
  window.outbox.forget(targets);
}

void flush(Window& window, std::span<const int> targets, Until until) {
  const bool remote = until == Until::DoneAtTarget;
  bool idle = true;
  for (const int target : targets) {
    const Outbox::Link* link = window.outbox.find(target);
    if (link == nullptr) continue;
    const bool sends = !link->batch.empty() || (remote && link->unconfirmed);
    idle = idle && !sends && link->flights.empty();
    if (!sends) continue;
    const BatchHeader envelope = passiveEnvelope(window, target);
    window.outbox.send(target, Topic::Passive, remote ? withReply(envelope) : envelope);
  }
  // Programs flush in a loop while they wait for their own window to change.
  if (idle) giveWay();
  window.outbox.complete(targets);
  if (!remote) return;
  if (!idle && window.locks.size() == 1) window.lazyOpening = Variation::None;
  for (const int target : targets) {
    if (window.isCopied() && window.outbox.find(target) != nullptr) window.shared->publishFor(target);
  }
  forgetCompleted(window, targets);
}

void release(Window& window, std::span<const int> targets) {
  // The next holder may load from any copy.
  if (window.isCopied() && !window.outbox.empty()) flush(window, targets, Until::DoneAtTarget);
  for (const int target : targets) {
    BatchHeader envelope = withReply(passiveEnvelope(window, target));
    if (const auto lock = window.locks.extract(target))
      envelope.releases = lock.mapped().kind != LockKind::None;
    if (envelope.releases || window.outbox.find(target) != nullptr) {
      window.outbox.send(target, Topic::Passive, envelope);
    }
  }
  window.outbox.complete(targets);
  forgetCompleted(window, targets);
  if (window.locks.empty()) window.openEpoch(Epoch::None);
}

void checkLocking(Window& window, int assertion, Epoch compatible) {
  checkAssertion(assertion, MPI_MODE_NOCHECK);
  window.requireNoEpoch(compatible);
  if (*window.hints.find("no_locks") == "true") {
    rejectSynchronisation("the window is locked although it was made with the hint no_locks",
                          "Leave that hint out.", window.created, "makes the window");
  }
  if (window.epoch == Epoch::Fence) window.lazyOpening = Variation::None;
  if (window.epoch == Epoch::Fence && !window.heardSinceFence()) window.lockAfterFence = currentOrigin();
  noteLazyOpenings();
}

void requireLocks(const Window& window) {
  if (window.epoch >= Epoch::Locks) return;
  rejectSynchronisation(
      fmt::format("{} is called while this rank holds no lock on the window", currentCallName()),
      "Call it between MPI_Win_lock and MPI_Win_unlock. In other epochs, the call that closes "
      "the epoch completes the accesses.");
}

void requireLocked(const Window& window, int target) {
  if (window.locks.contains(target)) return;
  rejectSynchronisation(fmt::format("{} is called for rank {}, whose window this rank has not locked",
                                    currentCallName(), target),
                        "Pass the same rank as to MPI_Win_lock.");
}

void flushOne(int target, MPI_Win win, Until until) {
  Window& window = windowOf(win);
  check::rank(target, window.comm->size(), "rank");
  if (target == MPI_PROC_NULL) return;
  requireLocks(window);
  if (window.epoch == Epoch::Locks) requireLocked(window, target);
  flush(window, {&target, 1}, until);
}

void flushAll(MPI_Win win, Until until) {
  Window& window = windowOf(win);
  requireLocks(window);
  flush(window, window.outbox.targets(), until);
}

}  // namespace

BatchHeader passiveEnvelope(Window& window, int target) {
  BatchHeader envelope = window.envelope();
  if (window.locksOnFirstAccess) window.locks.try_emplace(target, Lock{.kind = LockKind::Shared});
  const auto lock = window.locks.find(target);
  envelope.unchecked = lock == window.locks.end() || lock->second.kind == LockKind::None;
  if (!envelope.unchecked && !std::exchange(lock->second.asked, true)) envelope.acquires = lock->second.kind;
  return envelope;
}

void api::Win_lock(int type, int target, int assertion, MPI_Win win) {
  Window& window = windowOf(win);
  if (type != MPI_LOCK_SHARED && type != MPI_LOCK_EXCLUSIVE) {
    rejectArgument(MPI_ERR_LOCKTYPE, fmt::format("lock_type is {}, which is no kind of lock", type),
                   "Pass MPI_LOCK_EXCLUSIVE or MPI_LOCK_SHARED first, and then the rank.");
  }
  check::rank(target, window.comm->size(), "rank");
  if (target == MPI_PROC_NULL) return;
  checkLocking(window, assertion, Epoch::Locks);
  const bool asks = (assertion & MPI_MODE_NOCHECK) == 0;
  const LockKind kind = type == MPI_LOCK_SHARED ? LockKind::Shared : LockKind::Exclusive;
  // A lock that guards loads and stores cannot be put off.
  const bool mayBeLazy = asks && target != window.comm->rank && !window.shared;
  const bool asksNow = asks && !(mayBeLazy && machineIs(Variation::LocksAreLazy));
  if (!window.locks.try_emplace(target, Lock{.kind = asks ? kind : LockKind::None, .asked = asksNow})
           .second) {
    rejectSynchronisation(
        fmt::format("this rank locks rank {}'s window, which it has locked already", target),
        "Call MPI_Win_unlock before locking the same target again.", window.epochChanged, "the latest lock");
  }
  if (asks && kind == LockKind::Exclusive) {
    window.locksUsed |= kUsedExclusive;
    warnOfRival(window, target);
  }
  if (asksNow) acquire(window, target, kind);
  window.log.beginLock(target, kind, !asks);
  window.openEpoch(Epoch::Locks);
  if (mayBeLazy) window.lazyOpening = Variation::LocksAreLazy;
}

void api::Win_unlock(int target, MPI_Win win) {
  Window& window = windowOf(win);
  check::rank(target, window.comm->size(), "rank");
  if (target == MPI_PROC_NULL) return;
  window.requireNoEpoch(Epoch::Locks);
  requireLocked(window, target);
  window.log.endLock(target);
  release(window, {&target, 1});
}

// Locking every target at once would cost ranks squared. The rank's own window cannot wait, as the lock also
// protects its loads and stores.
void api::Win_lock_all(int assertion, MPI_Win win) {
  Window& window = windowOf(win);
  checkLocking(window, assertion, Epoch::None);
  window.locksOnFirstAccess = (assertion & MPI_MODE_NOCHECK) == 0;
  window.log.beginLock(MPI_ANY_SOURCE, LockKind::Shared, !window.locksOnFirstAccess);
  if (window.locksOnFirstAccess && port::exploring()) window.locksUsed |= kUsedLockAll;
  if (window.locksOnFirstAccess && machineIs(Variation::LockAllIsEager)) {
    for (int target = 0; target < window.comm->size(); ++target) {
      window.locks[target] = {LockKind::Shared, true};
      acquire(window, target, LockKind::Shared);
    }
  } else if (window.locksOnFirstAccess) {
    window.locks[window.comm->rank] = {LockKind::Shared, true};
    if (mayHaveRival(window) || !window.target->tryOwnLock()) {
      acquire(window, window.comm->rank, LockKind::Shared);
    }
  }
  window.openEpoch(Epoch::LockAll);
}

void api::Win_unlock_all(MPI_Win win) {
  Window& window = windowOf(win);
  if (window.epoch != Epoch::LockAll) {
    rejectSynchronisation(
        "MPI_Win_unlock_all is called with no MPI_Win_lock_all to close",
        "Pair MPI_Win_lock_all with MPI_Win_unlock_all, and MPI_Win_lock with MPI_Win_unlock.");
  }
  window.log.endLock(MPI_ANY_SOURCE);
  const int own = window.comm->rank;
  if (window.locksOnFirstAccess && window.outbox.find(own) == nullptr && window.target->tryOwnUnlock()) {
    window.locks.erase(own);
  }
  std::vector<int> targets = window.outbox.targets();
  for (const auto& lock : window.locks) {
    if (window.outbox.find(lock.first) == nullptr) targets.push_back(lock.first);
  }
  release(window, targets);
  window.locksOnFirstAccess = false;
}

void api::Win_flush(int target, MPI_Win win) { flushOne(target, win, Until::DoneAtTarget); }
void api::Win_flush_local(int target, MPI_Win win) { flushOne(target, win, Until::DoneAtOrigin); }
void api::Win_flush_all(MPI_Win win) { flushAll(win, Until::DoneAtTarget); }
void api::Win_flush_local_all(MPI_Win win) { flushAll(win, Until::DoneAtOrigin); }

void api::Win_sync(MPI_Win /*win*/) { giveWay(); }

}  // namespace mpisim::shim
