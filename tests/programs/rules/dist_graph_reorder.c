/* expect: warning ranks=3 code=not-portable only=check */
/* With reorder, a rank may become another node than the one that it described (MPI 4.1, 8.5.4). */
#include <assert.h>
#include <mpi.h>

int main(int argc, char **argv) {
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  int left = (rank + 2) % 3, right = (rank + 1) % 3, got;
  MPI_Comm ring;
  MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, 1, &left, MPI_UNWEIGHTED, 1, &right, MPI_UNWEIGHTED, MPI_INFO_NULL, 1, &ring);
  MPI_Neighbor_allgather(&rank, 1, MPI_INT, &got, 1, MPI_INT, ring);
  assert(got == left); /* <- here */
  MPI_Comm_free(&ring);
  MPI_Finalize();
  return 0;
}
