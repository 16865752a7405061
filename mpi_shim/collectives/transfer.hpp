#pragma once

#include "mpi_shim/collectives/blocks.hpp"
#include "mpi_shim/collectives/exchange.hpp"
#include "mpi_shim/topologies/topology.hpp"

namespace mpisim::shim {

// A collective that moves blocks of data without combining them.
class Transfer final : public Exchange {
 public:
  // Whether a sender has one block for all, or one for each receiver.
  enum class Sending : std::uint8_t { Common, Personal };

  Transfer(const Communicator& comm, CollectiveShape shape, Sending sending)
      : Exchange(comm, shape), rank_(comm.rank), peers_(comm.peers.size()), sending_(sending) {}

  void post() const override;
  void deliver(const Completion& completion, const CallRecord* call) const override;
  void lendBuffers(Request& request) const override;

  // Has the engine join the equal blocks of all members, so that each copies them in one piece.
  void joinBlocks();

  // Decides whom the rank must wait for. Comes once the blocks are set.
  void findSources(const Communicator& comm);

  // Block i is for, or from, neighbour i if there is a topology, and else peer i. In a broadcast or scatter
  // the only block that is received is from the root.
  Blocks sends;
  Blocks receives;
  Ref<const Topology> topology;
  bool sendsInPlace = false;  // `sends` lies within `receives`

 private:
  void postListed(std::span<const PeerBytes> traffic) const;
  int senderOf(int block) const;

  int rank_;
  int peers_;
  Sending sending_;
  bool skipsEmptyNeighbours_ = false;
};

}  // namespace mpisim::shim
