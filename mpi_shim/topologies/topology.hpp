#pragma once

#include "mpi_shim/core/communicator.hpp"
#include "mpi_shim/topologies/grid.hpp"

namespace mpisim::shim {

// One end of an edge.
struct Neighbour {
  int rank = MPI_PROC_NULL;
  // Tells apart several edges between two ranks. Both ends of an edge have the same lane.
  int lane = 0;
  int weight = 1;
};

// As one rank sees it.
struct Topology : Shared<Topology> {
  int kind = MPI_CART;
  // In the order of the blocks of a neighbourhood collective.
  std::vector<Neighbour> sources;
  std::vector<Neighbour> destinations;

  Grid grid;               // MPI_CART
  std::vector<int> index;  // MPI_GRAPH
  std::vector<int> edges;
  bool weighted = false;  // MPI_DIST_GRAPH
};

// Rejects with MPI_ERR_TOPOLOGY unless the communicator has a topology, and of `kind` if that is given.
const Topology& topologyOf(const Communicator& comm, int kind = MPI_UNDEFINED);

// Rejects a rank that is not one of `nodes`, even MPI_PROC_NULL.
void checkNode(int rank, int nodes);
// Rejects a topology with more nodes than the communicator has ranks.
void checkRoomFor(long nodes, const Communicator& comm);

// Which of a communicator's ranks become which nodes of a topology: the first ones, in their order, or
// reversed on a machine that makes use of `reorder`.
class Placement {
 public:
  Placement(const Communicator& parent, int nodes, bool reorder);

  bool isReordered() const { return reversed_; }
  // This rank's, or MPI_UNDEFINED if it is left out.
  int node() const;
  // Only on a rank that has a node.
  MPI_Comm publish(const Ref<Topology>& topology) const;

 private:
  const Communicator& parent_;
  int nodes_;
  bool reversed_;
};

}  // namespace mpisim::shim
