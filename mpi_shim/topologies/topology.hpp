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
// A communicator of the first `nodes` ranks, of which this is one. Ranks are never reordered.
MPI_Comm publishTopology(const Communicator& parent, int nodes, const Ref<Topology>& topology);

}  // namespace mpisim::shim
