/* expect: error ranks=2 code=buffer-too-small only=check */
/* The buffer is large enough, but the message is not. It travels as MPI_BYTE. */
#include <mpi.h>

int main(int argc, char **argv) {
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  char packed[64] = {0};
  int values[2] = {7, 8}, position = 0;
  if (rank == 0) {
    MPI_Pack(values, 1, MPI_INT, packed, 64, &position, MPI_COMM_WORLD);
    MPI_Send(packed, position, MPI_BYTE, 1, 0, MPI_COMM_WORLD);
  } else {
    MPI_Recv(packed, 64, MPI_BYTE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    for (int i = 0; i < 2; i++) MPI_Unpack(packed, 64, &position, &values[i], 1, MPI_INT, MPI_COMM_WORLD); /* <- here */
  }
  MPI_Finalize();
  return 0;
}
