/* expect: error ranks=2 code=rma-conflict only=check */
/* MPI_Win_sync alone does not wait for another rank. */
#include <mpi.h>
#include <stdio.h>

int main(int argc, char** argv) {
  int rank;
  MPI_Win win;
  MPI_Init(&argc, &argv);
  int *cells, unit;
  MPI_Aint size;
  MPI_Comm node;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  MPI_Comm_rank(node, &rank);
  MPI_Win_allocate_shared(rank == 0 ? 2 * sizeof(int) : 0, sizeof(int), MPI_INFO_NULL, node, &cells, &win);
  MPI_Win_shared_query(win, 0, &size, &unit, &cells);
  if (rank == 0) cells[0] = cells[1] = 0;
  MPI_Win_lock_all(MPI_MODE_NOCHECK, win);
  MPI_Win_sync(win);
  MPI_Barrier(node);
  MPI_Win_sync(win);
  if (rank == 0) cells[0] = 42;
  MPI_Win_sync(win);
  if (rank == 1) printf("%d\n", cells[0]); /* <- here */
  MPI_Win_unlock_all(win);
  MPI_Win_free(&win);
  MPI_Comm_free(&node);
  MPI_Finalize();
  return 0;
}
