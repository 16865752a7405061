/* expect: error ranks=2 code=buffer-in-use only=check fix="its own buffer" */
/* The row is received into while it is still being sent. */
#include <mpi.h>
int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  double row[8] = {0};
  MPI_Request request;
  MPI_Isend(row, 8, MPI_DOUBLE, 1 - rank, 0, MPI_COMM_WORLD, &request);
#ifdef REPAIRED
  double halo[8];
  MPI_Recv(halo, 8, MPI_DOUBLE, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
#else
  MPI_Recv(row, 8, MPI_DOUBLE, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE); /* <- here */
#endif
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Finalize();
}
