/* expect: deadlock ranks=3 code=wait-cycle fix="Start the sends before" */
/* The halo is awaited before the edge is sent. */
#include <mpi.h>
int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank, size;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  int halo;
  MPI_Request request;
  MPI_Irecv(&halo, 1, MPI_INT, (rank + size - 1) % size, 0, MPI_COMM_WORLD, &request);
#ifndef REPAIRED
  MPI_Wait(&request, MPI_STATUS_IGNORE); /* <- here */
#endif
  MPI_Send(&rank, 1, MPI_INT, (rank + 1) % size, 0, MPI_COMM_WORLD);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Finalize();
}
