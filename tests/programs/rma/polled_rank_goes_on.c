/* expect: ok ranks=2 */
/* Correct: rank 1 polls a flag with MPI_Win_sync and an atomic read; rank 0 sets it after one MPI_Win_sync. */
#include <mpi.h>
int main(int argc, char **argv) {
  int rank, *base, one = 1, seen = 0;
  MPI_Win win;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Win_allocate(sizeof(int), sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &base, &win);
  MPI_Win_lock_all(0, win);
  *base = 0;
  MPI_Win_sync(win);
  MPI_Barrier(MPI_COMM_WORLD);
  if (rank == 0) {
    for (int i = 0; i < 5; i++) { MPI_Win_sync(win); MPI_Fetch_and_op(0, &seen, MPI_INT, 0, 0, MPI_NO_OP, win); MPI_Win_flush(0, win); }
    MPI_Accumulate(&one, 1, MPI_INT, 0, 0, 1, MPI_INT, MPI_REPLACE, win);
    MPI_Win_flush(0, win);
  } else {
    while (!seen) {
      MPI_Win_sync(win);
      MPI_Fetch_and_op(0, &seen, MPI_INT, 0, 0, MPI_NO_OP, win);
      MPI_Win_flush(0, win);
    }
  }
  MPI_Win_unlock_all(win);
  MPI_Win_free(&win);
  MPI_Finalize();
}
