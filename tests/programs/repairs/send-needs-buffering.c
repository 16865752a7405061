/* expect: deadlock ranks=3 code=send-needs-buffering only=check fix="in the order in which they are sent" */
/* The workers send their data first, and the manager wants its length first. */
#include <mpi.h>
int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank, size;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  double data[4] = {0};
  int length = 4;
  if (rank > 0) {
    MPI_Send(data, 4, MPI_DOUBLE, 0, 1, MPI_COMM_WORLD); /* <- here */
    MPI_Send(&length, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
  }
  for (int from = 1; rank == 0 && from < size; from++) {
#ifdef REPAIRED
    MPI_Recv(data, 4, MPI_DOUBLE, from, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Recv(&length, 1, MPI_INT, from, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
#else
    MPI_Recv(&length, 1, MPI_INT, from, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Recv(data, 4, MPI_DOUBLE, from, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
#endif
  }
  MPI_Finalize();
}
