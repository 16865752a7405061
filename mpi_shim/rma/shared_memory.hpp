// The memory of MPI_Win_allocate_shared, which ranks load and store directly.
//
// Under `run` there is one block, outside every rank. `check` saves and restores ranks one at a time, so
// there each rank has a copy, and sends what it changed to all the others before each of its MPI calls.
// The copies agree unless two ranks store to the same byte at once. That is a race, which the log reports, or
// else the work of atomic instructions, which is refused.
#pragma once

#include <memory>

#include "mpi_shim/rma/common_block.hpp"
#include "mpi_shim/rma/messages.hpp"
#include "mpi_shim/rma/own_accesses.hpp"

namespace mpisim::shim {

class SharedMemory {
 public:
  // Collective.
  SharedMemory(Communicator& comm, std::size_t size);
  // Only after all ranks have stopped using it.
  ~SharedMemory();
  SharedMemory(const SharedMemory&) = delete;
  SharedMemory& operator=(const SharedMemory&) = delete;

  std::byte* base() const { return base_; }
  bool isCopied() const { return !listeners_.empty(); }
  // Only if it is copied.
  std::size_t size() const { return published_.size(); }
  void judgeCrossingsBy(const OwnAccesses& own) { own_ = &own; }
  bool holds(const void* address) const { return address >= base_ && address < base_ + published_.size(); }
  // Returns once every copy has the changes that were made to this rank's.
  void publish();
  // The same for another rank's copy, after one-sided accesses to it.
  void publishFor(int owner);

 private:
  class Listener;

  void sendChanges(int waiter, const Origin& origin);
  void awaitEveryone();
  void applyChanges(Bytes changes, int peer, SeenWrites peerWrites, const Origin& origin);

  const Communicator& comm_;
  std::optional<CommonBlock> block_;  // under `run`
  std::byte* base_ = nullptr;
  const OwnAccesses* own_ = nullptr;
  Message published_;  // this copy without the changes that the others have not been sent
  std::vector<std::unique_ptr<Service>> listeners_;
};

}  // namespace mpisim::shim
