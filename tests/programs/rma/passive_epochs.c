/* expect: ok ranks=3 */
/* Locks exclude one another, atomics are atomic, and ranks that spin on a window go on. */
#include <assert.h>
#include <mpi.h>

enum { COUNTER, MUTEX, GUARDED, FLAG, SLOTS, CELLS = SLOTS + 3 };
static int rank, *cells;
static MPI_Win win;

static void increment(int cell) {
  int value = 0;
  MPI_Get(&value, 1, MPI_INT, 0, cell, 1, MPI_INT, win);
  MPI_Win_flush(0, win);
  value++;
  MPI_Put(&value, 1, MPI_INT, 0, cell, 1, MPI_INT, win);
  MPI_Win_flush(0, win);
}

static void spin_lock(void) {
  const int open = 0, taken = 1;
  int old = taken;
  MPI_Win_lock_all(MPI_MODE_NOCHECK, win);
  while (old != open) {
    MPI_Compare_and_swap(&taken, &open, &old, MPI_INT, 0, MUTEX, win);
    MPI_Win_flush(0, win);
  }
  increment(GUARDED);
  MPI_Accumulate(&open, 1, MPI_INT, 0, MUTEX, 1, MPI_INT, MPI_REPLACE, win);
  MPI_Win_unlock_all(win);
}

static void pass_a_flag(void) {
  const int raised = 1;
  int back = -1;
  MPI_Request request;
  MPI_Win_lock_all(0, win);
  while (rank > 0 && !cells[FLAG]) MPI_Win_sync(win);
  if (rank < 2) MPI_Put(&raised, 1, MPI_INT, rank + 1, FLAG, 1, MPI_INT, win);
  MPI_Win_flush_local_all(win);
  MPI_Rput(&rank, 1, MPI_INT, 0, SLOTS + rank, 1, MPI_INT, win, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Win_flush(0, win);
  MPI_Rget(&back, 1, MPI_INT, 0, SLOTS + rank, 1, MPI_INT, win, &request);
  MPI_Win_unlock_all(win);
  assert(back == rank);
  back = -2; /* the unlock has given the buffer back */
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  assert(back == -2);
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Win_allocate(CELLS * sizeof(int), sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &cells, &win);
  for (int i = 0; i < CELLS; i++) cells[i] = 0;
  MPI_Barrier(MPI_COMM_WORLD);

  MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, win);
  increment(COUNTER);
  MPI_Win_unlock(0, win);
  MPI_Barrier(MPI_COMM_WORLD);
  spin_lock();
  MPI_Barrier(MPI_COMM_WORLD);
  assert(rank != 0 || (cells[COUNTER] == 3 && cells[GUARDED] == 3));
  pass_a_flag();

  MPI_Win_free(&win);
  MPI_Finalize();
  return 0;
}
