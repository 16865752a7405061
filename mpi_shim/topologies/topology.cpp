#include "mpi_shim/topologies/topology.hpp"

#include <fmt/core.h>

#include "mpi_shim/api/topologies.hpp"
#include "mpi_shim/communicators/creation.hpp"
#include "mpi_shim/core/names.hpp"
#include "mpi_shim/core/rank_state.hpp"
#include "mpi_shim/errors/mistake.hpp"
#include "simcore/protocol/port.hpp"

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

Placement::Placement(const Communicator& parent, int nodes, bool reorder)
    : parent_(parent),
      nodes_(nodes),
      reversed_(reorder && nodes > 1 && port::machineHas(Variation::ReorderedRanks)) {}

int Placement::node() const {
  if (parent_.rank >= nodes_) return MPI_UNDEFINED;
  return reversed_ ? nodes_ - 1 - parent_.rank : parent_.rank;
}

MPI_Comm Placement::publish(const Ref<Topology>& topology) const {
  Group members = parent_.group;
  if (reversed_) {
    members = members.slice(nodes_ - 1, -1, nodes_);
  } else if (nodes_ < members.size()) {
    members = members.slice(0, 1, nodes_);
  }
  const Ref<Communicator> comm = makeCommunicator(parent_, childContext(parent_), members, node());
  extrasOf(*comm).topology = topology;
  return publishCommunicator(comm);
}

void api::Topo_test(Communicator& comm, int& status) {
  const Topology* topology = findTopology(comm);
  status = topology != nullptr ? topology->kind : MPI_UNDEFINED;
}

}  // namespace mpisim::shim
