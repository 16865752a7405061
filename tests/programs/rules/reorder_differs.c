/* expect: error ranks=2 code=collective-arguments-differ */
/* All ranks must give the same reorder (MPI 4.1, 8.5). */
#include <mpi.h>

int main(int argc, char **argv) {
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  int peer = 1 - rank;
  MPI_Comm graph;
  MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, 1, &peer, MPI_UNWEIGHTED, 1, &peer, MPI_UNWEIGHTED, MPI_INFO_NULL, rank, &graph); /* <- here */
  MPI_Comm_free(&graph);
  MPI_Finalize();
  return 0;
}
