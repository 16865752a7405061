// Who waits for whom in a deadlock, thread by thread: through locks, joins and MPI calls alike.
#pragma once

#include "simcore/diagnosis/knot.hpp"

namespace mpisim {

class ThreadKnot {
 public:
  ThreadKnot(const Scene& scene, const Knot& knot);

  // If the threads' own synchronisation is to blame.
  std::optional<Finding> explain() const;
  // For a deadlock that is blamed on an MPI call. It looks at the scene no more.
  void advise(Finding& finding) const;

 private:
  struct Waiter {
    RankId rank = 0;
    bool isAlone = false;  // in its rank
    ThreadStatus status;
    std::vector<RankId> peers;  // of its MPI call
    // With a lock. A cycle then comes to it through a thread that wants that, which may have been about to
    // send.
    bool holdsOthersUp = false;
  };
  using Cycle = std::vector<const Waiter*>;

  const Waiter* find(RankId rank, std::uint32_t thread) const;
  static bool couldBeFreedBy(const Waiter& waiter, const Waiter& other);
  // The shortest that begins with a thread that waits for this, or none.
  Cycle cycleThrough(ThreadStatus::Awaits awaited) const;
  Cycle cycleFrom(const Waiter& start) const;
  static std::string nameOf(const Waiter& waiter);
  static std::string noteOn(const Cycle& cycle);

  Finding blame(const Cycle& blamed, std::string message, std::string fix) const;
  Finding blameLock(const Cycle& cycle) const;
  Finding blameAbandonedLock(const Waiter& waiter) const;
  std::optional<Finding> blameStandstillOf(RankId rank) const;

  const Scene& scene_;
  const Knot& knot_;
  std::vector<Waiter> waiters_;  // none if no rank has threads
};

}  // namespace mpisim
