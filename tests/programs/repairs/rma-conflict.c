/* expect: error ranks=3 code=rma-conflict only=check fix="an exclusive lock" */
/* All ranks overwrite a counter under a shared lock. */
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
  MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, window);
#else
  MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, window);
#endif
  MPI_Put(&rank, 1, MPI_INT, 0, 2, 1, MPI_INT, window); /* <- here */
  MPI_Win_unlock(0, window);
  MPI_Win_free(&window);
  MPI_Finalize();
}
