/* expect: error ranks=2 code=rma-conflict only=check */
/* A collective writes the bytes that another rank gets in the same epoch. */
#include <mpi.h>

int main(int argc, char** argv) {
  int rank;
  MPI_Win win;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  int cells[1] = {0}, copy;
  MPI_Win_create(cells, sizeof cells, sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &win);
  MPI_Win_fence(0, win);
  MPI_Bcast(cells, 1, MPI_INT, 0, MPI_COMM_WORLD); /* <- here */
  if (rank == 0) MPI_Get(&copy, 1, MPI_INT, 1, 0, 1, MPI_INT, win);
  MPI_Win_fence(0, win);
  MPI_Win_free(&win);
  MPI_Finalize();
  return 0;
}
