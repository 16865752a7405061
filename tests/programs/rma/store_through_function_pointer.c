/* expect: error ranks=2 code=rma-conflict only=check */
/* The store is in a function that calls no other, and is called through a pointer. */
#include <mpi.h>

static void fetch(int *cell, int *copy, MPI_Win win) { MPI_Get(copy, 1, MPI_INT, 1, 0, 1, MPI_INT, win); }

static void store(int *cell, int *copy, MPI_Win win) {
  *cell = 42; /* <- here */
}

int main(int argc, char **argv) {
  int rank, cell = 0, copy = 0;
  MPI_Win win;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  void (*role)(int *, int *, MPI_Win) = rank == 0 ? fetch : store;
  MPI_Win_create(&cell, sizeof cell, sizeof cell, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
  MPI_Win_fence(0, win);
  role(&cell, &copy, win);
  MPI_Win_fence(0, win);
  MPI_Win_free(&win);
  MPI_Finalize();
  return 0;
}
