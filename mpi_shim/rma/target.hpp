// The target's side of a window: it grants locks and carries out the accesses of other ranks.
#pragma once

#include <memory>
#include <optional>

#include "mpi_shim/rma/window_log.hpp"

namespace mpisim::shim {

class Target final : Service {
 public:
  Target(const Communicator& comm, const WindowMemory& memory, WindowLog& log);

  // Opens an epoch in which accesses are concurrent with one another and with this rank's own stores.
  void expose(int assertion);
  // Closes it with its last batches, which are carried out and answered.
  void closeExposure(std::span<const Completion> batches);

  // Between MPI_Win_post and MPI_Win_wait, origins that wait for a reply are answered at once.
  void beginPosted(std::span<const int> origins);
  bool isLocked() const { return exclusiveHolder_ || sharedHolders_ > 0; }
  // The rank's shared lock on its own window. False if that has to go through the service.
  bool tryOwnLock();
  bool tryOwnUnlock();

  void leaveFence();
  bool oddFence() const { return oddFence_; }

 private:
  struct Kept {
    int from = 0;
    Message batch;
  };
  class PostedService;

  void serve(int peer, Bytes batch) override;
  bool mustWait(int peer, const BatchHeader& envelope, std::size_t backlogAhead) const;
  void servePassive(int peer, Bytes batch);
  void servePosted(int peer, Bytes batch);
  void serveBacklog();
  void checkNoPut(std::span<const WindowAccess> accesses);
  void carryOutInAnyOrder(std::span<const WindowAccess> accesses, std::map<int, Reply>& replies);
  std::vector<WindowAccess> locate(int peer, Bytes batch) const;
  void answer(int peer, const BatchHeader& envelope, std::span<const WindowAccess> accesses);

  const Communicator& comm_;
  const WindowMemory& memory_;
  WindowLog& log_;

  std::optional<int> exclusiveHolder_;
  int sharedHolders_ = 0;
  std::vector<Kept> backlog_;  // waiting for the lock, or behind an origin's batch that is

  bool oddFence_ = false;
  std::optional<Kept> afterFence_;  // from a rank that left the fence sooner

  Origin exposedBy_;
  bool promisedNoPut_ = false;
  bool posted_ = false;
  std::vector<std::unique_ptr<Service>> postedServices_;
};

}  // namespace mpisim::shim
