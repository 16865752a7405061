/* expect: error ranks=2 code=rma-conflict only=check */
/* A receive owns its buffer until it completes, so another rank may not get from it. */
#include <mpi.h>

int main(int argc, char **argv) {
  int rank, cell = 0, copy = 0;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Win win;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Win_create(&cell, sizeof cell, sizeof cell, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
  if (rank == 0) MPI_Irecv(&cell, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, &request); /* <- here */
  if (rank == 1) {
    MPI_Send(&rank, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
    MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, win);
    MPI_Get(&copy, 1, MPI_INT, 0, 0, 1, MPI_INT, win);
    MPI_Win_unlock(0, win);
  }
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Win_free(&win);
  MPI_Finalize();
  return 0;
}
