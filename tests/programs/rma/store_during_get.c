/* expect: error ranks=2 code=rma-conflict only=check */
/* The target fills its window after the fence that lets others read it. */
#include <mpi.h>

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank, cell = 0;
  MPI_Win win;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Win_create(&cell, sizeof cell, sizeof cell, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
  int copy = 0;
  MPI_Win_fence(0, win);
  cell = 42;
  MPI_Get(&copy, 1, MPI_INT, 1 - rank, 0, 1, MPI_INT, win); /* <- here */
  MPI_Win_fence(0, win);
  MPI_Win_free(&win);
  MPI_Finalize();
  return 0;
}
