/* expect: error ranks=2 code=collective-mismatch fix="in the same order" */
/* The ranks broadcast and reduce in opposite orders. */
#include <mpi.h>
int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  int limit = 1, sum;
#ifndef REPAIRED
  if (rank == 1) MPI_Reduce(&rank, &sum, 1, MPI_INT, MPI_SUM, 0, MPI_COMM_WORLD); /* <- here */
#endif
  MPI_Bcast(&limit, 1, MPI_INT, 0, MPI_COMM_WORLD);
#ifndef REPAIRED
  if (rank == 0)
#endif
    MPI_Reduce(&rank, &sum, 1, MPI_INT, MPI_SUM, 0, MPI_COMM_WORLD);
  MPI_Finalize();
}
