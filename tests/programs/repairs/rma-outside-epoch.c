/* expect: error ranks=2 code=rma-outside-epoch fix="the rank of the target" */
/* The lock is on the rank's own window, and the access to another. */
#include <mpi.h>
int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  int *cells;
  MPI_Win window;
  MPI_Win_allocate(4 * sizeof(int), sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &cells, &window);
  for (int i = 0; i < 4; i++) cells[i] = 0;
  MPI_Barrier(MPI_COMM_WORLD);
#ifdef REPAIRED
  const int locked = 1 - rank;
#else
  const int locked = rank;
#endif
  int theirs;
  MPI_Win_lock(MPI_LOCK_SHARED, locked, 0, window);
  MPI_Get(&theirs, 1, MPI_INT, 1 - rank, 0, 1, MPI_INT, window); /* <- here */
  MPI_Win_unlock(locked, window);
  MPI_Win_free(&window);
  MPI_Finalize();
}
