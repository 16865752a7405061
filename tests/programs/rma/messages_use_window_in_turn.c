/* expect: ok ranks=2 */
/* A message orders the window's memory that it leaves, and the part of a buffer that it fills. */
#include <assert.h>
#include <mpi.h>

int main(int argc, char** argv) {
  int rank;
  MPI_Win win;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  int cells[2] = {5, 5}, copy = 0;
  MPI_Win_create(cells, sizeof cells, sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &win);
  if (rank == 0) {
    MPI_Send(cells, 1, MPI_INT, 1, 0, MPI_COMM_WORLD);
    MPI_Recv(cells, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  } else {
    MPI_Recv(&copy, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, win);
    MPI_Put(&rank, 1, MPI_INT, 0, 0, 1, MPI_INT, win);
    MPI_Win_flush(0, win);
    MPI_Send(&copy, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
    MPI_Put(&rank, 1, MPI_INT, 0, 1, 1, MPI_INT, win);
    MPI_Win_unlock(0, win);
  }
  MPI_Barrier(MPI_COMM_WORLD);
  assert(cells[0] == 5 && cells[1] == (rank == 0 ? 1 : 5));
  MPI_Win_free(&win);
  MPI_Finalize();
  return 0;
}
