/* expect: ok ranks=3 */
/* Loads, stores and one-sided calls all see the same shared memory. */
#include <assert.h>
#include <mpi.h>

int main(int argc, char **argv) {
  int rank, ranks, unit, *mine, *all, one = 1;
  MPI_Aint size;
  MPI_Comm node;
  MPI_Win win;
  MPI_Init(&argc, &argv);
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  MPI_Comm_rank(node, &rank);
  MPI_Comm_size(node, &ranks);
  MPI_Win_allocate_shared(2 * sizeof(int), sizeof(int), MPI_INFO_NULL, node, &mine, &win);
  MPI_Win_shared_query(win, MPI_PROC_NULL, &size, &unit, &all);
  assert(size == 2 * sizeof(int) && unit == sizeof(int) && mine == all + 2 * rank);

  mine[0] = 10 + rank;
  mine[1] = 0;
  MPI_Win_fence(0, win);
  for (int i = 0; i < ranks; i++) assert(all[2 * i] == 10 + i);
  MPI_Accumulate(&one, 1, MPI_INT, 0, 1, 1, MPI_INT, MPI_SUM, win);
  MPI_Win_fence(MPI_MODE_NOSUCCEED, win);
  assert(all[1] == ranks);
  MPI_Barrier(node);

  MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, win);
  if (rank == 1) {
    MPI_Accumulate(&one, 1, MPI_INT, 0, 1, 1, MPI_INT, MPI_SUM, win);
  } else {
    all[1]++;
  }
  MPI_Win_unlock(0, win);
  MPI_Barrier(node);
  assert(all[1] == 2 * ranks);

  MPI_Win_lock_all(MPI_MODE_NOCHECK, win);
  while (rank > 0 && mine[0] != -1) MPI_Win_sync(win);
  if (rank + 1 < ranks) mine[2] = -1;
  MPI_Win_unlock_all(win);
  MPI_Win_free(&win);
  MPI_Comm_free(&node);
  MPI_Finalize();
  return 0;
}
