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

}  // namespace mpisim::shim
