/* expect: error ranks=2 code=window-memory-gone fix="MPI_Win_allocate" */
/* A helper exposes its own local array. */
#include <mpi.h>
static MPI_Win expose(void) {
  MPI_Win window;
#ifdef REPAIRED
  int *cells;
  MPI_Win_allocate(4 * sizeof(int), sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &cells, &window);
#else
  int cells[4] = {0};
  MPI_Win_create(cells, sizeof cells, sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &window); /* <- here */
#endif
  return window;
}
int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Win window = expose();
  MPI_Win_fence(0, window); /* <- here */
  MPI_Win_free(&window);
  MPI_Finalize();
}
