/* expect: ok ranks=2 */
/* In the unified model a rank may store a flag that another polls with MPI_Get. */
#include <assert.h>
#include <mpi.h>

int main(int argc, char **argv) {
  int rank, cells[2] = {0, 0}, seen = 0;
  MPI_Win win;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Win_create(cells, sizeof cells, sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &win);
  MPI_Win_lock_all(0, win);
  if (rank == 0) {
    MPI_Win_sync(win);
    cells[1] = 1;
    MPI_Win_sync(win);
  } else {
    while (seen == 0) {
      MPI_Get(&seen, 1, MPI_INT, 0, 1, 1, MPI_INT, win);
      MPI_Win_flush(0, win);
    }
    assert(seen == 1);
  }
  MPI_Win_unlock_all(win);
  MPI_Win_free(&win);
  MPI_Finalize();
  return 0;
}
