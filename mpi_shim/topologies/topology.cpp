#include "mpi_shim/topologies/topology.hpp"

#include <fmt/core.h>

#include "mpi_shim/api/topologies.hpp"
#include "mpi_shim/communicators/creation.hpp"
#include "mpi_shim/core/names.hpp"
#include "mpi_shim/core/rank_state.hpp"
#include "mpi_shim/errors/mistake.hpp"

namespace mpisim::shim {
namespace {

const Topology* findTopology(const Communicator& comm) {
  const CommunicatorExtras* extras = findExtras(comm);
  return extras != nullptr ? extras->topology.get() : nullptr;
}

}  // namespace

const Topology& topologyOf(const Communicator& comm, int kind) {
  const Topology* topology = findTopology(comm);
  if (topology != nullptr && (kind == MPI_UNDEFINED || kind == topology->kind)) return *topology;

  const char* wanted = "a topology";
  const char* maker = "MPI_Cart_create or MPI_Dist_graph_create_adjacent";
  if (kind == MPI_CART) std::tie(wanted, maker) = std::pair("a Cartesian topology", "MPI_Cart_create");
  if (kind == MPI_GRAPH) std::tie(wanted, maker) = std::pair("a graph topology", "MPI_Graph_create");
  if (kind == MPI_DIST_GRAPH)
    std::tie(wanted, maker) = std::pair("a distributed graph", "MPI_Dist_graph_create");
  rejectArgument(MPI_ERR_TOPOLOGY,
                 fmt::format("{} needs a communicator with {}, but was given {}", currentCallName(), wanted,
                             describeHandle(HandleKind::Comm, comm.handle)),
                 fmt::format("Pass the new communicator that {} returned.", maker));
}

void checkNode(int rank, int nodes) {
  if (rank >= 0 && rank < nodes) return;
  rejectArgument(
      MPI_ERR_RANK,
      fmt::format("{} was given {}, but the topology has ranks 0 to {}", currentCallName(),
                  rank == MPI_PROC_NULL ? "MPI_PROC_NULL" : fmt::format("rank {}", rank), nodes - 1),
      "Pass a rank of this communicator.");
}

void checkRoomFor(long nodes, const Communicator& comm) {
  if (nodes <= comm.size()) return;
  rejectArgument(MPI_ERR_ARG,
                 fmt::format("{} asks for more ranks than the {} that its communicator has",
                             currentCallName(), comm.size()),
                 fmt::format("Run on at least {} ranks, or size the topology from MPI_Comm_size, as with "
                             "MPI_Dims_create.",
                             nodes));
}

MPI_Comm publishTopology(const Communicator& parent, int nodes, const Ref<Topology>& topology) {
  const Group members = nodes == parent.size() ? parent.group : parent.group.slice(0, 1, nodes);
  const Ref<Communicator> comm = makeCommunicator(parent, childContext(parent), members, parent.rank);
  extrasOf(*comm).topology = topology;
  return publishCommunicator(comm);
}

void api::Topo_test(Communicator& comm, int& status) {
  const Topology* topology = findTopology(comm);
  status = topology != nullptr ? topology->kind : MPI_UNDEFINED;
}

}  // namespace mpisim::shim
