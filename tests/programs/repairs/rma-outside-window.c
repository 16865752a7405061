/* expect: error ranks=2 code=rma-outside-window fix="in units of its disp_unit" */
/* The displacement is given in bytes. */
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
  const MPI_Aint last = 3;
#else
  const MPI_Aint last = 3 * sizeof(int);
#endif
  int theirs;
  MPI_Win_fence(0, window);
  MPI_Get(&theirs, 1, MPI_INT, 1 - rank, last, 1, MPI_INT, window); /* <- here */
  MPI_Win_fence(0, window);
  MPI_Win_free(&window);
  MPI_Finalize();
}
