/* A token goes round the ring once, and whoever has it may print. */
#include <mpi.h>
#include <mpisim.h>
#include <stdio.h>

enum { PRINTER };

int main(int argc, char **argv) {
  int rank, size;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  if (rank > 0) MPI_Recv(NULL, 0, MPI_INT, rank - 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  mpisim_enter(PRINTER);
  if (rank < size - 1) MPI_Send(NULL, 0, MPI_INT, rank + 1, 0, MPI_COMM_WORLD);
  printf("rank %d prints\n", rank);
  mpisim_leave(PRINTER);
  MPI_Finalize();
  return 0;
}
