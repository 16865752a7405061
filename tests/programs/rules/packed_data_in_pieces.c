/* expect: ok ranks=2 */
/* Packed data may travel in pieces and as bytes, and be unpacked as a whole. */
#include <assert.h>
#include <mpi.h>

int main(int argc, char **argv) {
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  char packed[12];
  int values[3] = {7, 8, 9}, position = 0;
  if (rank == 0) MPI_Pack(values, 3, MPI_INT, packed, 12, &position, MPI_COMM_WORLD);
  for (int i = 0; i < 2; i++) {
    if (rank == 0) MPI_Send(packed + 6 * i, 6, MPI_BYTE, 1, 0, MPI_COMM_WORLD);
    if (rank == 1) MPI_Recv(packed + 6 * i, 6, MPI_BYTE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }
  if (rank == 1) MPI_Unpack(packed, 12, &position, values, 3, MPI_INT, MPI_COMM_WORLD);
  assert(values[2] == 9);
  MPI_Finalize();
  return 0;
}
