/* expect: ok ranks=2 */
/* The memory next to a get's buffer stays the program's. */
#include <mpi.h>

int main(int argc, char **argv) {
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  int exposed = rank, got[2] = {0, 0};
  MPI_Win window;
  MPI_Win_create(&exposed, sizeof exposed, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &window);
  MPI_Win_fence(0, window);
  MPI_Get(got, 1, MPI_INT, 1 - rank, 0, 1, MPI_INT, window);
  got[1] = 1;
  MPI_Bcast(got + 1, 1, MPI_INT, 0, MPI_COMM_WORLD);
  MPI_Win_fence(0, window);
  got[1] = got[0];
  MPI_Win_free(&window);
  MPI_Finalize();
  return 0;
}
