#include <fmt/core.h>

#include <climits>

#include "mpi_shim/api/topologies.hpp"
#include "mpi_shim/collectives/mistakes.hpp"
#include "mpi_shim/communicators/creation.hpp"
#include "mpi_shim/errors/mistake.hpp"
#include "mpi_shim/misuse/checks.hpp"

namespace mpisim::shim {
namespace {

const Grid& gridOf(const Communicator& comm) { return topologyOf(comm, MPI_CART).grid; }

// Returns how many ranks the grid has.
int checkDimensions(const Communicator& comm, int ndims, const int* dims) {
  requireIntra(comm);
  check::notNegative(ndims, "ndims", MPI_ERR_DIMS);
  check::array(dims, ndims, sizeof *dims, "dims");
  long nodes = 1;
  for (int i = 0; i < ndims; ++i) {
    if (dims[i] <= 0) {
      rejectElement(MPI_ERR_DIMS, "dims", i, dims[i],
                    "Give every dimension at least one rank. MPI_Dims_create can fill in the zeros.");
    }
    nodes = std::min<long>(nodes * dims[i], INT_MAX);
  }
  checkRoomFor(nodes, comm);
  return static_cast<int>(nodes);
}

// What goes down a dimension arrives from above, so a lane is named by the direction of travel.
Ref<Topology> topologyOn(Grid grid, int rank) {
  Ref<Topology> topology = new Topology;
  for (int side = 0; side < 2 * grid.dimensionCount(); ++side) {
    const int neighbour = grid.neighbour(rank, side / 2, side % 2 == 0 ? -1 : 1).value_or(MPI_PROC_NULL);
    topology->destinations.push_back({neighbour, side});
    topology->sources.push_back({neighbour, side ^ 1});
  }
  topology->grid = std::move(grid);
  return topology;
}

void checkRoomForDimensions(const Grid& grid, int maxdims) {
  if (maxdims >= grid.dimensionCount()) return;
  rejectArgument(MPI_ERR_ARG,
                 fmt::format("{} was given maxdims = {}, but the grid has {} dimensions", currentCallName(),
                             maxdims, grid.dimensionCount()),
                 "Pass arrays with an element for each dimension, and their length as maxdims.");
}

void checkArray(const Grid& grid, const int* array, const char* name) {
  if (grid.dimensionCount() > 0) checkNumbers(array, grid.dimensionCount(), name);
}

}  // namespace

void api::Dims_create(int nnodes, int ndims, int* dims) {
  check::notNegative(ndims, "ndims", MPI_ERR_DIMS);
  check::array(dims, ndims, sizeof *dims, "dims");
  const auto rejectDivision = [&] {
    rejectArgument(
        MPI_ERR_DIMS,
        fmt::format("MPI_Dims_create cannot arrange {} ranks in a grid with the dimensions that are "
                    "already set in dims",
                    nnodes),
        "Set dims to 0 where MPI is to choose. The other dimensions must divide the number of ranks.");
  };
  if (nnodes <= 0) {
    rejectArgument(MPI_ERR_ARG, fmt::format("MPI_Dims_create was given nnodes = {}", nnodes),
                   "Pass the number of ranks in the grid.");
  }
  int remaining = nnodes;
  for (int i = 0; i < ndims; ++i) {
    if (dims[i] < 0) rejectElement(MPI_ERR_DIMS, "dims", i, dims[i], "Set dims to 0 where MPI is to choose.");
    if (dims[i] == 0) continue;
    if (remaining % dims[i] != 0) rejectDivision();
    remaining /= dims[i];
  }
  const int open = static_cast<int>(std::count(dims, dims + ndims, 0));
  if (open == 0 && remaining != 1) rejectDivision();
  const std::vector<int> factors = balancedFactors(remaining, open);
  for (int i = 0, next = 0; i < ndims; ++i) {
    if (dims[i] == 0) dims[i] = factors[next++];
  }
}

void api::Cart_create(Communicator& comm_old, int ndims, const int* dims, const int* periods, int reorder,
                      MPI_Comm& comm_cart) {
  comm_cart = MPI_COMM_NULL;
  const int nodes = checkDimensions(comm_old, ndims, dims);
  check::array(periods, ndims, sizeof *periods, "periods");
  Grid grid;
  for (int i = 0; i < ndims; ++i) grid.dimensions.push_back({dims[i], periods[i] != 0});
  const Fingerprint digest = Fingerprint::of(std::as_bytes(std::span(grid.dimensions))).add(reorder != 0);
  agreeOn(comm_old, asBytes(digest), "dims, periods and reorder");
  const Placement placement(comm_old, nodes, reorder != 0);
  if (placement.node() != MPI_UNDEFINED)
    comm_cart = placement.publish(topologyOn(std::move(grid), placement.node()));
}

void api::Cart_map(Communicator& comm, int ndims, const int* dims, const int* /*periods*/, int& newrank) {
  newrank = Placement(comm, checkDimensions(comm, ndims, dims), true).node();
}

void api::Cart_sub(Communicator& comm, const int* remain_dims, MPI_Comm& newcomm) {
  const Grid& grid = gridOf(comm);
  checkArray(grid, remain_dims, "remain_dims");
  Grid kept;
  std::vector<int> keptDimensions;
  int colour = 0;
  for (int i = 0; i < grid.dimensionCount(); ++i) {
    if (remain_dims[i] != 0) {
      kept.dimensions.push_back(grid.dimensions[i]);
      keptDimensions.push_back(i);
    } else {
      colour = colour * grid.dimensions[i].size + grid.coordinate(comm.rank, i);
    }
  }
  agreeOn(comm, std::as_bytes(std::span(keptDimensions)), "remain_dims");
  const Ref<Communicator> part = split(comm, colour, 0);
  extrasOf(*part).topology = topologyOn(std::move(kept), part->rank);
  newcomm = publishCommunicator(part);
}

void api::Cartdim_get(Communicator& comm, int& ndims) { ndims = gridOf(comm).dimensionCount(); }

void api::Cart_get(Communicator& comm, int maxdims, int* dims, int* periods, int* coords) {
  const Grid& grid = gridOf(comm);
  checkArray(grid, dims, "dims");
  checkArray(grid, periods, "periods");
  Cart_coords(comm, comm.rank, maxdims, coords);
  for (int i = 0; i < grid.dimensionCount(); ++i) {
    dims[i] = grid.dimensions[i].size;
    periods[i] = grid.dimensions[i].periodic;
  }
}

void api::Cart_rank(Communicator& comm, const int* coords, int& rank) {
  const Grid& grid = gridOf(comm);
  checkArray(grid, coords, "coords");
  int found = 0;
  for (int i = 0; i < grid.dimensionCount(); ++i) {
    const std::optional<int> coordinate = grid.wrapped(coords[i], i);
    if (!coordinate) {
      rejectElement(MPI_ERR_ARG, "coords", i, coords[i],
                    fmt::format("That dimension runs from 0 to {} and is not periodic. For neighbours use "
                                "MPI_Cart_shift, which gives MPI_PROC_NULL at an edge.",
                                grid.dimensions[i].size - 1));
    }
    found = found * grid.dimensions[i].size + *coordinate;
  }
  rank = found;
}

void api::Cart_coords(Communicator& comm, int rank, int maxdims, int* coords) {
  const Grid& grid = gridOf(comm);
  checkNode(rank, comm.size());
  checkRoomForDimensions(grid, maxdims);
  checkArray(grid, coords, "coords");
  for (int i = 0; i < grid.dimensionCount(); ++i) coords[i] = grid.coordinate(rank, i);
}

void api::Cart_shift(Communicator& comm, int direction, int disp, int& rank_source, int& rank_dest) {
  const Grid& grid = gridOf(comm);
  if (direction < 0 || direction >= grid.dimensionCount()) {
    rejectArgument(MPI_ERR_ARG,
                   fmt::format("MPI_Cart_shift was given direction = {}, but the grid has {} dimensions",
                               direction, grid.dimensionCount()),
                   "The direction is the number of a dimension, from 0. The sign of disp says which way.");
  }
  rank_source = grid.neighbour(comm.rank, direction, -long{disp}).value_or(MPI_PROC_NULL);
  rank_dest = grid.neighbour(comm.rank, direction, disp).value_or(MPI_PROC_NULL);
}

}  // namespace mpisim::shim
