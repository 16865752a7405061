/* expect: error ranks=2 code=invalid-buffer */
/* The pointer to the window's memory was never set. */
#include <mpi.h>

int main(int argc, char **argv) {
  int *cells;
  MPI_Win win;
  MPI_Init(&argc, &argv);
  MPI_Win_create(cells, 4 * sizeof(int), sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &win); /* <- here */
  MPI_Win_free(&win);
  MPI_Finalize();
  return 0;
}
