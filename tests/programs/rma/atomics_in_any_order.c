/* expect: crash ranks=3 code=assertion-failed only=check */
/* Tickets drawn in one fence epoch need not follow the ranks. */
#include <assert.h>
#include <mpi.h>

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank, cell = 0;
  MPI_Win win;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Win_create(&cell, sizeof cell, sizeof cell, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
  int one = 1, ticket = -1;
  MPI_Win_fence(0, win);
  MPI_Fetch_and_op(&one, &ticket, MPI_INT, 0, 0, MPI_SUM, win);
  MPI_Win_fence(0, win);
  assert(ticket == rank); /* <- here */
  MPI_Win_free(&win);
  MPI_Finalize();
  return 0;
}
