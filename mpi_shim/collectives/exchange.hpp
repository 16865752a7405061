// Every collective is one operation of the core: each member gives a contribution, and gets those that it
// needs. An Exchange makes the one and delivers the others, for all three forms of its call.
#pragma once

#include <functional>

#include "mpi_shim/collectives/internal.hpp"
#include "mpi_shim/core/request.hpp"
#include "mpi_shim/misuse/checks.hpp"
#include "mpi_shim/threads/levels.hpp"

namespace mpisim::shim {

// Starts a contribution, and says what one block of the data after it holds.
struct Label {
  Signature signature;
  MPI_Count bytes = 0;
  std::uint64_t layout = 0;  // its meaning is up to the collective

  static Label of(const Buffer& block, std::uint64_t layout = 0) {
    const MPI_Count bytes = block.bytes();
    return {bytes == 0 ? Signature{} : block.signature(), bytes, layout};
  }
  // Also says what packed data consists of.
  static Label ofSent(const Buffer& block) {
    return block.bytes() == 0 ? Label{} : Label{check::sentSignature(block), block.bytes()};
  }
  bool operator==(const Label&) const = default;
};

// True if all begin with the same label.
bool labelledAlike(std::span<const Bytes> contributions);

class Exchange {
 public:
  // Of the current call, with no root. Only intracommunicators may change `operation.members`.
  Exchange(const Communicator& comm, CollectiveShape shape, Needs needs = Needs::Everyone);
  Exchange(Exchange&&) = default;
  virtual ~Exchange() = default;

  // By default there is no data, as in a barrier.
  virtual void post() const { contribute({}, {}); }
  // `call` is the one that began it, or null for the current one.
  virtual void deliver(const Completion& /*completion*/, const CallRecord* /*call*/) const {}
  virtual void lendBuffers(Request& /*request*/) const {}

  // Takes a rank in the communicator or, in an intercommunicator, MPI_ROOT or MPI_PROC_NULL.
  void setRoot(int root);
  // Under `check`, lets the rank leave without the peers that give it no data, and without its own group of
  // an intercommunicator. With Needs::Root, the root counts as peer 0.
  void needOnlySources(const Communicator& comm, const std::function<bool(int peer)>& givesData);
  // Makes this the next collective on the communicator.
  void takeTurn(Communicator& comm) {
    if (port::isShared()) threads::enterCollective(comm);
    operation.context = comm.context;
    operation.sequence = comm.collectivesBegun++;
  }
  // Once it is posted, so that a waiting rank holds no history.
  void endTurn() { operation.sequence = 0; }
  void contribute(Bytes head, Bytes body, std::span<const PeerBytes> traffic = {}) const;

  Collective operation;
  int firstPeer = 0;  // the member that is rank 0 of the remote or only group

 protected:
  std::vector<int> needed_;  // with Needs::Listed
};

void launchRequest(Communicator& comm, std::unique_ptr<Exchange> exchange, const Launch& how);

template <class Kind>
void launch(Communicator& comm, Kind& exchange, const Launch& how = {}) {
  if (how.form != Launch::Form::Blocking) {
    launchRequest(comm, std::make_unique<Kind>(std::move(exchange)), how);
    return;
  }
  exchange.takeTurn(comm);
  exchange.post();
  exchange.endTurn();
  exchange.deliver(awaitCompletion(), nullptr);
}

// The parts that a rank can have in a collective with a root.
inline bool isRoot(const Communicator& comm, int root) {
  return root == (comm.isInter ? MPI_ROOT : comm.rank);
}
// In an intracommunicator the root is one of these too.
inline bool facesRoot(int root) { return root >= 0; }

}  // namespace mpisim::shim
