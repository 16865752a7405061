/* expect: ok ranks=2 */
/* A flag that is polled, by loads or by atomic calls, orders what was complete before it was set. */
#include <assert.h>
#include <mpi.h>
#include <stddef.h>

int main(int argc, char** argv) {
  int rank;
  MPI_Win win;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  int cells[4] = {0, 0, 0, 0}, one = 1, seen = 0, token = 0, other = 1 - rank;
  MPI_Request request;
  MPI_Win_create(cells, sizeof cells, sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &win);
  MPI_Win_lock_all(0, win);
  MPI_Put(&one, 1, MPI_INT, other, 0, 1, MPI_INT, win);
  MPI_Win_flush(other, win);
  MPI_Put(&one, 1, MPI_INT, other, 1, 1, MPI_INT, win);
  MPI_Win_flush(other, win);
  while (cells[1] == 0) MPI_Win_sync(win);
  assert(cells[0] == 1);
  cells[1] = 0;

  if (rank == 0) {
    cells[2] = 7;
    MPI_Irecv(&token, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, &request);
    MPI_Win_sync(win);
    MPI_Accumulate(&one, 1, MPI_INT, 0, 3, 1, MPI_INT, MPI_REPLACE, win);
    MPI_Win_flush(0, win);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
  } else {
    while (seen == 0) {
      MPI_Fetch_and_op(NULL, &seen, MPI_INT, 0, 3, MPI_NO_OP, win);
      MPI_Win_flush(0, win);
    }
    MPI_Get(&seen, 1, MPI_INT, 0, 2, 1, MPI_INT, win);
    MPI_Win_flush(0, win);
    assert(seen == 7);
    MPI_Rsend(&one, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
  }
  MPI_Win_unlock_all(win);
  MPI_Win_free(&win);
  MPI_Finalize();
  return 0;
}
