/* expect: ok ranks=2 */
/* Pending messages, puts and gets use the window's memory, each in its own epoch or its own part. */
#include <assert.h>
#include <mpi.h>

int main(int argc, char **argv) {
  int rank;
  MPI_Request requests[2];
  MPI_Win win;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  int cells[3] = {rank, -1, -1}, other = 1 - rank;
  MPI_Win_create(cells, sizeof cells, sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &win);
  MPI_Irecv(&cells[1], 1, MPI_INT, other, 0, MPI_COMM_WORLD, &requests[0]);
  MPI_Isend(&cells[0], 1, MPI_INT, other, 0, MPI_COMM_WORLD, &requests[1]);
  MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
  MPI_Win_fence(0, win);
  MPI_Get(&cells[2], 1, MPI_INT, other, 1, 1, MPI_INT, win);
  MPI_Win_fence(MPI_MODE_NOPUT, win);
  MPI_Win_fence(MPI_MODE_NOSTORE, win);
  MPI_Put(&cells[2], 1, MPI_INT, other, 0, 1, MPI_INT, win);
  MPI_Win_fence(0, win);
  assert(cells[0] == other && cells[1] == other && cells[2] == rank);
  MPI_Win_free(&win);
  MPI_Finalize();
  return 0;
}
