/* expect: ok ranks=2 */
/* Between rounds the count is nowhere but in the message. */
#include <mpi.h>

int main(int argc, char **argv) {
  int rank, size;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  static int count, goes = 1;
  if (rank == 0) MPI_Send(&count, 1, MPI_INT, 1, 0, MPI_COMM_WORLD);
  while (goes) {
    MPI_Recv(&count, 1, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    goes = ++count < 300000;
    if (count <= 300000) MPI_Send(&count, 1, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD);
    count = 0;
  }
  MPI_Finalize();
  return 0;
}
