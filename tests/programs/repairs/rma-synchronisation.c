/* expect: error ranks=2 code=rma-synchronisation fix="before locking" */
/* The loop locks on each pass, and unlocks only at the end. */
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
  for (int i = 0; i < 2; i++) {
    MPI_Win_lock(MPI_LOCK_SHARED, 1 - rank, 0, window); /* <- here */
    MPI_Accumulate(&rank, 1, MPI_INT, 1 - rank, i, 1, MPI_INT, MPI_SUM, window);
#ifdef REPAIRED
    MPI_Win_unlock(1 - rank, window);
#endif
  }
#ifndef REPAIRED
  MPI_Win_unlock(1 - rank, window);
#endif
  MPI_Win_free(&window);
  MPI_Finalize();
}
