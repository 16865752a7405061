/* expect: ok ranks=3 */
#include <assert.h>
#include <mpi.h>

int main(int argc, char **argv) {
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  int two = 2, targets[2] = {(rank + 1) % 3, (rank + 2) % 3}, got[2];
  MPI_Comm graph;
  MPI_Dist_graph_create(MPI_COMM_WORLD, 1, &rank, &two, targets, MPI_UNWEIGHTED, MPI_INFO_NULL, 0, &graph);
  MPI_Dist_graph_neighbors(graph, 2, got, MPI_UNWEIGHTED, 2, targets, MPI_UNWEIGHTED);
  MPI_Neighbor_alltoall(targets, 1, MPI_INT, got, 1, MPI_INT, graph);
  assert(got[0] == rank && got[1] == rank);
  MPI_Comm_free(&graph);
  MPI_Finalize();
  return 0;
}
