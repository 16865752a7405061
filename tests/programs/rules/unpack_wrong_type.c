/* expect: error ranks=2 code=type-mismatch only=check */
/* Data must be unpacked with the types it was packed with (MPI 4.1, 5.2). */
#include <mpi.h>

int main(int argc, char **argv) {
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  char packed[64];
  int i = 7, position = 0;
  float f;
  if (rank == 0) {
    MPI_Pack(&i, 1, MPI_INT, packed, sizeof packed, &position, MPI_COMM_WORLD);
    MPI_Send(packed, position, MPI_PACKED, 1, 0, MPI_COMM_WORLD);
  } else {
    MPI_Recv(packed, sizeof packed, MPI_PACKED, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Unpack(packed, sizeof packed, &position, &f, 1, MPI_FLOAT, MPI_COMM_WORLD); /* <- here */
  }
  MPI_Finalize();
  return 0;
}
