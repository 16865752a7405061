// Graph topologies, both those that every rank knows in full and the distributed ones.
#include <fmt/core.h>

#include <map>

#include "mpi_shim/api/topologies.hpp"
#include "mpi_shim/collectives/mistakes.hpp"
#include "mpi_shim/communicators/creation.hpp"
#include "mpi_shim/communicators/hints.hpp"
#include "mpi_shim/errors/mistake.hpp"
#include "mpi_shim/misuse/checks.hpp"

namespace mpisim::shim {
namespace {

// The k-th edge from one rank to another is the k-th at both of its ends.
void numberLanes(std::vector<Neighbour>& neighbours) {
  std::map<int, int> edgesWith;
  for (Neighbour& neighbour : neighbours) neighbour.lane = edgesWith[neighbour.rank]++;
}

int checkedRank(const int* ranks, int index, const char* name, int size) {
  check::notNull(ranks, name);
  if (ranks[index] < 0 || ranks[index] >= size) {
    rejectElement(MPI_ERR_RANK, name, index, ranks[index], fmt::format("Use ranks from 0 to {}.", size - 1));
  }
  return ranks[index];
}

// Returns the number of edges.
int checkGraph(const Communicator& comm, int nnodes, const int* index, const int* edges) {
  requireIntra(comm);
  checkRoomFor(nnodes, comm);
  check::array(index, nnodes, sizeof *index, "index");
  if (nnodes > 0 && index[nnodes - 1] > 0) checkNumbers(edges, index[nnodes - 1], "edges");
  int edge = 0;
  for (int node = 0; node < nnodes; ++node) {
    if (index[node] < edge) {
      rejectElement(MPI_ERR_ARG, "index", node, index[node],
                    "index[i] is the number of edges of nodes 0 to i together, so it never falls.");
    }
    for (; edge < index[node]; ++edge) checkedRank(edges, edge, "edges", nnodes);
  }
  return edge;
}

std::span<const int> neighboursIn(const Topology& graph, int rank) {
  checkNode(rank, static_cast<int>(graph.index.size()));
  const int first = rank == 0 ? 0 : graph.index[rank - 1];
  return std::span(graph.edges).subspan(first, graph.index[rank] - first);
}

void copyAtMost(std::span<const int> values, int room, int* to) {
  const MPI_Count length = std::min<MPI_Count>(std::ssize(values), room);
  check::array(to, length, sizeof *to, "the array for the result");
  std::copy_n(values.begin(), length, to);
}

int checkedWeight(const int* weights, int index, const char* name) {
  if (weights == MPI_UNWEIGHTED) return 1;
  check::notNull(weights == MPI_WEIGHTS_EMPTY ? nullptr : weights, name);
  if (weights[index] < 0) rejectElement(MPI_ERR_ARG, name, index, weights[index], "A weight is 0 or more.");
  return weights[index];
}

struct Edge {
  int source;
  int destination;
  int weight;
};

std::span<const Edge> edgesIn(Bytes bytes) {
  return {reinterpret_cast<const Edge*>(bytes.data()), bytes.size() / sizeof(Edge)};
}

// A contribution is the edges and then `reorder`, which is too short for edgesIn to see.
const Completion& combineEdges(Communicator& comm, std::span<const Edge> edges, bool reorder,
                               Combiner combiner) {
  const Bytes listed = std::as_bytes(edges);
  std::vector<std::byte> own(listed.begin(), listed.end());
  own.push_back(static_cast<std::byte>(reorder));
  const Completion& completion = combineAll(comm, own, combiner, 0, CollectiveShape::Barrier);
  const Contribution& first = completion.contributions[0];
  if (first.data.back() == own.back()) return completion;
  stopForDisagreement({comm.group.worldRank(0), first.origin},
                      fmt::format("ranks {} and {} call {} with different values of reorder",
                                  comm.group.worldRank(0), port::rank(), currentCallName()),
                      "Pass the same reorder on every rank.");
}

// A node keeps the neighbours that the rank of its number has listed.
void takeNeighboursOf(int node, Communicator& comm, Topology& graph) {
  for (std::vector<Neighbour>* neighbours : {&graph.sources, &graph.destinations}) {
    const Bytes theirs = shareWithAll(comm, std::as_bytes(std::span(*neighbours)))[node].data;
    neighbours->resize(theirs.size() / sizeof(Neighbour));
    std::ranges::copy(theirs, reinterpret_cast<std::byte*>(neighbours->data()));
  }
}

void agreeOnEdges(Communicator& comm, const Topology& graph, bool reorder) {
  std::vector<Edge> ends;
  for (const Neighbour& to : graph.destinations) {
    if (to.rank != MPI_PROC_NULL) ends.push_back({comm.rank, to.rank, 1});
  }
  for (const Neighbour& from : graph.sources) {
    if (from.rank != MPI_PROC_NULL) ends.push_back({from.rank, comm.rank, -1});
  }
  const Completion& completion = combineEdges(comm, ends, reorder, Combiner::FindOneSidedEdge);
  if (completion.data.empty()) return;

  const auto edge = readAs<Edge>(completion.data);
  const int other = comm.rank == edge.source ? edge.destination : edge.source;
  stopForDisagreement(
      {comm.group.worldRank(other), completion.contributions[other].origin},
      fmt::format(
          "in MPI_Dist_graph_create_adjacent, rank {0} lists rank {1} as a destination {2} often than "
          "rank {1} lists rank {0} as a source",
          edge.source, edge.destination, edge.weight > 0 ? "more" : "less"),
      "List every edge at both of its ends, or use MPI_Dist_graph_create, which needs only one.");
}

// MPICH and Open MPI take MPI_PROC_NULL here, as MPI_Cart_shift gives it.
std::vector<Neighbour> listedNeighbours(int degree, const int* ranks, const char* name, const int* weights,
                                        const char* weightsName, int size) {
  check::array(ranks, degree, sizeof *ranks, name);
  std::vector<Neighbour> neighbours(degree);
  for (int i = 0; i < degree; ++i) {
    if (ranks[i] != MPI_PROC_NULL) neighbours[i].rank = checkedRank(ranks, i, name, size);
    neighbours[i].weight = checkedWeight(weights, i, weightsName);
  }
  return neighbours;
}

MPI_Comm publishDistributed(const Placement& placement, const Ref<Topology>& graph, bool weighted,
                            MPI_Info info) {
  graph->kind = MPI_DIST_GRAPH;
  graph->weighted = weighted;
  numberLanes(graph->sources);
  numberLanes(graph->destinations);
  MPI_Comm made = placement.publish(graph);
  takeHints(objectOf<Communicator>(made), info);
  return made;
}

void copyNeighbours(const std::vector<Neighbour>& neighbours, bool weighted, int room, int* ranks,
                    int* weights) {
  const bool wantsWeights = weighted && weights != MPI_UNWEIGHTED && weights != MPI_WEIGHTS_EMPTY;
  const long length = std::min<long>(room, std::ssize(neighbours));
  check::array(ranks, length, sizeof *ranks, "the array for the neighbours");
  for (int i = 0; i < length; ++i) {
    ranks[i] = neighbours[i].rank;
    if (!wantsWeights) continue;
    check::notNull(weights, "an array of weights");
    weights[i] = neighbours[i].weight;
  }
}

}  // namespace

// Each edge comes with a weight of 1 from its source and of -1 from its destination. Gives an edge for which
// they do not cancel, or nothing.
Ref<Blob> findOneSidedEdge(std::span<const Bytes> contributions, std::uint64_t /*argument*/) {
  std::vector<Edge> edges;
  for (const Bytes contribution : contributions) {
    edges.insert(edges.end(), edgesIn(contribution).begin(), edgesIn(contribution).end());
  }
  const auto ends = [](const Edge& edge) { return std::pair(edge.source, edge.destination); };
  std::sort(edges.begin(), edges.end(), [&](const Edge& a, const Edge& b) { return ends(a) < ends(b); });
  for (auto next = edges.begin(); next != edges.end();) {
    Edge balance{next->source, next->destination, 0};
    for (; next != edges.end() && ends(*next) == ends(balance); ++next) balance.weight += next->weight;
    if (balance.weight != 0) return Blob::copyOf(asBytes(balance));
  }
  return Blob::uninitialised(0);
}

// Gives each member the edges that touch it: first where each member's begin and end, then the edges.
Ref<Blob> routeEdges(std::span<const Bytes> contributions, std::uint64_t /*argument*/) {
  std::vector<std::vector<Edge>> touching(contributions.size());
  for (const Bytes contribution : contributions) {
    for (const Edge& edge : edgesIn(contribution)) {
      touching[edge.source].push_back(edge);
      if (edge.destination != edge.source) touching[edge.destination].push_back(edge);
    }
  }
  std::vector<std::uint64_t> offsets{(touching.size() + 1) * sizeof(std::uint64_t)};
  for (const std::vector<Edge>& edges : touching)
    offsets.push_back(offsets.back() + edges.size() * sizeof(Edge));
  Ref<Blob> result = Blob::uninitialised(offsets.back());
  std::memcpy(result->storage(), offsets.data(), offsets.front());
  auto* next = reinterpret_cast<Edge*>(result->storage() + offsets.front());
  for (const std::vector<Edge>& edges : touching) next = std::copy(edges.begin(), edges.end(), next);
  return result;
}

void api::Graph_create(Communicator& comm_old, int nnodes, const int* index, const int* edges, int reorder,
                       MPI_Comm& comm_graph) {
  const int edgeCount = checkGraph(comm_old, nnodes, index, edges);
  const Ref<Topology> graph = new Topology;
  graph->kind = MPI_GRAPH;
  graph->index.assign(index, index + nnodes);
  graph->edges.assign(edges, edges + edgeCount);
  const Fingerprint digest = Fingerprint::of(std::as_bytes(std::span(graph->index)))
                                 .add(Fingerprint::of(std::as_bytes(std::span(graph->edges))))
                                 .add(reorder != 0);
  agreeOn(comm_old, asBytes(digest), "nnodes, index, edges and reorder");
  const Placement placement(comm_old, nnodes, reorder != 0);
  if (placement.node() == MPI_UNDEFINED) {
    comm_graph = MPI_COMM_NULL;
    return;
  }
  for (const int rank : neighboursIn(*graph, placement.node())) graph->sources.push_back({rank});
  numberLanes(graph->sources);
  graph->destinations = graph->sources;
  comm_graph = placement.publish(graph);
}

void api::Graph_map(Communicator& comm, int nnodes, const int* index, const int* edges, int& newrank) {
  checkGraph(comm, nnodes, index, edges);
  newrank = Placement(comm, nnodes, true).node();
}

void api::Graphdims_get(Communicator& comm, int& nnodes, int& nedges) {
  const Topology& graph = topologyOf(comm, MPI_GRAPH);
  nnodes = static_cast<int>(graph.index.size());
  nedges = static_cast<int>(graph.edges.size());
}

void api::Graph_get(Communicator& comm, int maxindex, int maxedges, int* index, int* edges) {
  const Topology& graph = topologyOf(comm, MPI_GRAPH);
  copyAtMost(graph.index, maxindex, index);
  copyAtMost(graph.edges, maxedges, edges);
}

void api::Graph_neighbors_count(Communicator& comm, int rank, int& nneighbors) {
  nneighbors = static_cast<int>(neighboursIn(topologyOf(comm, MPI_GRAPH), rank).size());
}

void api::Graph_neighbors(Communicator& comm, int rank, int maxneighbors, int* neighbors) {
  copyAtMost(neighboursIn(topologyOf(comm, MPI_GRAPH), rank), maxneighbors, neighbors);
}

void api::Dist_graph_create(Communicator& comm_old, int n, const int* sources, const int* degrees,
                            const int* destinations, const int* weights, MPI_Info info, int reorder,
                            MPI_Comm& comm_dist_graph) {
  requireIntra(comm_old);
  std::vector<Edge> edges;
  for (int i = 0; i < n; ++i) {
    const int source = checkedRank(sources, i, "sources", comm_old.size());
    if (degrees[i] < 0) rejectElement(MPI_ERR_ARG, "degrees", i, degrees[i], "A degree is 0 or more.");
    for (int k = 0; k < degrees[i]; ++k) {
      const int edge = static_cast<int>(edges.size());
      edges.push_back({source, checkedRank(destinations, edge, "destinations", comm_old.size()),
                       checkedWeight(weights, edge, "weights")});
    }
  }

  const Placement placement(comm_old, comm_old.size(), reorder != 0);
  const int node = placement.node();
  const Bytes routed = combineEdges(comm_old, edges, reorder != 0, Combiner::RouteEdges).data;
  const auto begin = readAs<std::uint64_t>(routed, node);
  const auto end = readAs<std::uint64_t>(routed, node + 1);
  const Ref<Topology> graph = new Topology;
  for (const Edge& edge : edgesIn(routed.subspan(begin, end - begin))) {
    if (edge.source == node) graph->destinations.push_back({edge.destination, 0, edge.weight});
    if (edge.destination == node) graph->sources.push_back({edge.source, 0, edge.weight});
  }
  if ((graph->sources.size() > 1 || graph->destinations.size() > 1) &&
      port::machineHas(Variation::NeighboursInOtherOrder)) {
    std::ranges::reverse(graph->sources);
    std::ranges::reverse(graph->destinations);
  }
  comm_dist_graph = publishDistributed(placement, graph, weights != MPI_UNWEIGHTED, info);
}

void api::Dist_graph_create_adjacent(Communicator& comm_old, int indegree, const int* sources,
                                     const int* sourceweights, int outdegree, const int* destinations,
                                     const int* destweights, MPI_Info info, int reorder,
                                     MPI_Comm& comm_dist_graph) {
  requireIntra(comm_old);
  const Ref<Topology> graph = new Topology;
  graph->sources =
      listedNeighbours(indegree, sources, "sources", sourceweights, "sourceweights", comm_old.size());
  graph->destinations =
      listedNeighbours(outdegree, destinations, "destinations", destweights, "destweights", comm_old.size());
  agreeOnEdges(comm_old, *graph, reorder != 0);
  const Placement placement(comm_old, comm_old.size(), reorder != 0);
  if (placement.isReordered()) takeNeighboursOf(placement.node(), comm_old, *graph);
  comm_dist_graph = publishDistributed(placement, graph, sourceweights != MPI_UNWEIGHTED, info);
}

void api::Dist_graph_neighbors_count(Communicator& comm, int& indegree, int& outdegree, int& weighted) {
  const Topology& graph = topologyOf(comm, MPI_DIST_GRAPH);
  indegree = static_cast<int>(graph.sources.size());
  outdegree = static_cast<int>(graph.destinations.size());
  weighted = graph.weighted;
}

void api::Dist_graph_neighbors(Communicator& comm, int maxindegree, int* sources, int* sourceweights,
                               int maxoutdegree, int* destinations, int* destweights) {
  const Topology& graph = topologyOf(comm, MPI_DIST_GRAPH);
  copyNeighbours(graph.sources, graph.weighted, maxindegree, sources, sourceweights);
  copyNeighbours(graph.destinations, graph.weighted, maxoutdegree, destinations, destweights);
}

}  // namespace mpisim::shim
