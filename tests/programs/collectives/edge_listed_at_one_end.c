/* expect: error ranks=2 code=collective-arguments-differ */
/* Rank 1 does not list the edge that comes from rank 0. */
#include <mpi.h>

int main(int argc, char** argv) {
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm comm;
  const int other = 1 - rank, w = 1, degree = rank == 0;
  MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, 0, &other, &w, degree, &other, &w, /* <- here */
                                 MPI_INFO_NULL, 0, &comm);
  MPI_Finalize();
  return 0;
}
