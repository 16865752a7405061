/* expect: error ranks=2 code=type-mismatch only=check */
/* The types must be unpacked in the order in which they were packed. */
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
  MPI_Bcast(packed, 100, MPI_PACKED, 0, MPI_COMM_WORLD);
  if (rank == 1) {
    MPI_Unpack(packed, 100, &position, &a, 1, MPI_DOUBLE, MPI_COMM_WORLD); /* <- here */
    MPI_Unpack(packed, 100, &position, &n, 1, MPI_INT, MPI_COMM_WORLD);
  }
  MPI_Finalize();
  return 0;
}
