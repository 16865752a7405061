/* expect: error ranks=2 code=type-mismatch fix="the same basic types" */
/* A size_t is sent, and two ints are expected. */
#include <mpi.h>
int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  unsigned long length = 5;
  int pair[2];
  if (rank == 0) MPI_Send(&length, 1, MPI_UNSIGNED_LONG, 1, 0, MPI_COMM_WORLD);
#ifdef REPAIRED
  if (rank == 1) MPI_Recv(&length, 1, MPI_UNSIGNED_LONG, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
#else
  if (rank == 1) MPI_Recv(pair, 2, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE); /* <- here */
#endif
  MPI_Finalize();
}
