/* expect: error ranks=2 code=rma-conflict only=check */
/* Atomic updates may meet only element by element. */
#include <mpi.h>

int main(int argc, char** argv) {
  int rank;
  MPI_Win win;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  int cells[2] = {0, 0};
  MPI_Win_create(cells, sizeof cells, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
  MPI_Win_fence(0, win);
  MPI_Accumulate(&rank, 1, MPI_INT, 0, rank, 1, MPI_INT, MPI_SUM, win); /* <- here */
  MPI_Win_fence(0, win);
  MPI_Win_free(&win);
  MPI_Finalize();
  return 0;
}
