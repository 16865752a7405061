/* expect: deadlock ranks=3 code=send-never-matched only=run fix="do not send it" */
/* The last rank of a pipeline passes the block on to the first. */
#include <mpi.h>
int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank, size;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  static double block[20000];
  if (rank > 0) MPI_Recv(block, 20000, MPI_DOUBLE, rank - 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
#ifdef REPAIRED
  if (rank + 1 < size)
#endif
    MPI_Send(block, 20000, MPI_DOUBLE, (rank + 1) % size, 0, MPI_COMM_WORLD); /* <- here */
  MPI_Finalize();
}
