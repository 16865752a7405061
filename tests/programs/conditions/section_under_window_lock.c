/* expect: ok ranks=3 */
/* A lock made of atomic accesses to a window puts visits in order. */
#include <mpi.h>
#include <mpisim.h>

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int held = 0, one = 1, zero = 0, was;
  MPI_Win win;
  MPI_Win_create(&held, sizeof held, sizeof held, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
  MPI_Win_lock_all(0, win);
  do {
    MPI_Fetch_and_op(&one, &was, MPI_INT, 0, 0, MPI_REPLACE, win);
    MPI_Win_flush(0, win);
  } while (was != 0);
  mpisim_enter(0);
  mpisim_leave(0);
  MPI_Fetch_and_op(&zero, &was, MPI_INT, 0, 0, MPI_REPLACE, win);
  MPI_Win_unlock_all(win);
  MPI_Win_free(&win);
  return MPI_Finalize();
}
