/* expect: warning ranks=2 code=window-memory-gone */
/* No access reaches the freed memory, so this is no fault. */
#include <mpi.h>
#include <stdlib.h>

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  MPI_Win win;
  int *cell = malloc(sizeof(int));
  MPI_Win_create(cell, sizeof(int), sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &win);
  free(cell);
  MPI_Win_free(&win); /* <- here */
  MPI_Finalize();
  return 0;
}
