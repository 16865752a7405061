/* expect: ok ranks=2 */
/* MPI_MODE_NOSTORE and MPI_MODE_NOCHECK, where they hold. */
#include <assert.h>
#include <mpi.h>

int main(int argc, char** argv) {
  int rank;
  MPI_Win win;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  int cells[1] = {0};
  int other = 1 - rank;
  MPI_Group all, peer;
  MPI_Comm_group(MPI_COMM_WORLD, &all);
  MPI_Group_incl(all, 1, &other, &peer);
  MPI_Win_create(cells, sizeof cells, sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &win);
  cells[0] = 5;
  MPI_Win_fence(MPI_MODE_NOPRECEDE, win);
  MPI_Accumulate(&rank, 1, MPI_INT, other, 0, 1, MPI_INT, MPI_SUM, win);
  MPI_Win_fence(MPI_MODE_NOSTORE | MPI_MODE_NOSUCCEED, win);
  for (int round = 0; round < 2; round++) {
    MPI_Win_post(peer, MPI_MODE_NOCHECK | MPI_MODE_NOSTORE, win);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Win_start(peer, MPI_MODE_NOCHECK, win);
    MPI_Accumulate(&rank, 1, MPI_INT, other, 0, 1, MPI_INT, MPI_SUM, win);
    MPI_Win_complete(win);
    MPI_Win_wait(win);
  }
  assert(cells[0] == 5 + 3 * other);
  for (int turn = 0; turn < 2; turn++) {
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank != turn) continue;
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, MPI_MODE_NOCHECK, win);
    MPI_Put(&rank, 1, MPI_INT, 0, 0, 1, MPI_INT, win);
    MPI_Win_unlock(0, win);
  }
  MPI_Group_free(&peer);
  MPI_Group_free(&all);
  MPI_Win_free(&win);
  MPI_Finalize();
  return 0;
}
