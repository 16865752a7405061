/* expect: error ranks=2 code=message-truncated fix="MPI_Probe" */
/* The last rank has the remainder of the rows too. */
#include <mpi.h>
int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank, size;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  double rows[16] = {0};
  if (rank == 1) MPI_Send(rows, 11 - 11 / size, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD);
  if (rank == 0) {
    int count = 11 / size;
#ifdef REPAIRED
    MPI_Status status;
    MPI_Probe(1, 0, MPI_COMM_WORLD, &status);
    MPI_Get_count(&status, MPI_DOUBLE, &count);
#endif
    MPI_Recv(rows, count, MPI_DOUBLE, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE); /* <- here */
  }
  MPI_Finalize();
}
