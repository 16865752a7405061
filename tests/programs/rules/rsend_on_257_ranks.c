/* expect: error ranks=257 code=ready-send-too-early only=check */
/* Nothing orders the receive before the ready send (MPI 4.1, 3.4). */
#include <mpi.h>

int main(int argc, char **argv) {
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  int x = 1;
  if (rank == 0) MPI_Recv(&x, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  if (rank == 1) MPI_Rsend(&x, 1, MPI_INT, 0, 0, MPI_COMM_WORLD); /* <- here */
  MPI_Finalize();
  return 0;
}
