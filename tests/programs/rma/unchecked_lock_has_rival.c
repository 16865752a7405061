/* expect: error ranks=2 code=rma-synchronisation only=check */
/* MPI_MODE_NOCHECK promises that nobody else wants a conflicting lock. */
#include <mpi.h>

int main(int argc, char** argv) {
  int rank;
  MPI_Win win;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  int cells[1] = {0};
  MPI_Win_create(cells, sizeof cells, sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &win);
  MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, rank == 0 ? MPI_MODE_NOCHECK : 0, win); /* <- here */
  MPI_Win_unlock(0, win);
  MPI_Win_free(&win);
  MPI_Finalize();
  return 0;
}
