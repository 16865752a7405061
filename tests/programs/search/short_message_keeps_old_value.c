/* expect: crash ranks=4 code=assertion-failed only=check */
/* The last message is short, so the second cell still holds what the one before it brought. */
#include <assert.h>
#include <mpi.h>

int main(int argc, char **argv) {
  int rank, cells[2] = {0, 0};
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank == 0) {
    for (int i = 0; i < 4; i++) MPI_Recv(cells, 2, MPI_INT, MPI_ANY_SOURCE, i / 3, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    assert(cells[1] != 1);
  } else {
    cells[1] = rank;
    MPI_Send(cells, 2, MPI_INT, 0, 0, MPI_COMM_WORLD);
    if (rank == 3) MPI_Send(cells, 1, MPI_INT, 0, 1, MPI_COMM_WORLD);
  }
  MPI_Finalize();
  return 0;
}
