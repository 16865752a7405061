/* expect: error ranks=2 code=type-mismatch only=check */
/* A typed receive of packed data must name the types that were packed. */
#include <mpi.h>

int main(int argc, char **argv) {
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  char packed[100];
  int n = 7, position = 0;
  double a = 1.5;
  if (rank == 0) {
    MPI_Pack(&n, 1, MPI_INT, packed, 100, &position, MPI_COMM_WORLD);
    MPI_Pack(&a, 1, MPI_DOUBLE, packed, 100, &position, MPI_COMM_WORLD);
  }
  int three[3];
  if (rank == 0) MPI_Send(packed, position, MPI_PACKED, 1, 0, MPI_COMM_WORLD);
  if (rank == 1) MPI_Recv(three, 3, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE); /* <- here */
  MPI_Finalize();
  return 0;
}
