/* expect: ok ranks=2 */
/* One rank asks for the bound, and tells the other. */
#include <mpi.h>

int main(int argc, char **argv) {
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  int tag = 0, *bound, found;
  if (rank == 0) {
    MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, &bound, &found);
    tag = *bound;
  }
  MPI_Bcast(&tag, 1, MPI_INT, 0, MPI_COMM_WORLD);
  MPI_Sendrecv_replace(&rank, 1, MPI_INT, 1 - rank, tag, 1 - rank, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  MPI_Finalize();
  return 0;
}
