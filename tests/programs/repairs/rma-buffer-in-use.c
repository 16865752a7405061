/* expect: error ranks=2 code=rma-buffer-in-use only=check fix="Complete the access" */
/* One variable serves all the puts of an epoch. */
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
  MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 1 - rank, 0, window);
  int value;
  for (int i = 0; i < 4; i++) {
    value = i * i;
    MPI_Put(&value, 1, MPI_INT, 1 - rank, i, 1, MPI_INT, window); /* <- here */
#ifdef REPAIRED
    MPI_Win_flush(1 - rank, window);
#endif
  }
  MPI_Win_unlock(1 - rank, window);
  MPI_Win_free(&window);
  MPI_Finalize();
}
