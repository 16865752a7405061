/* expect: error ranks=2 code=ready-send-too-early only=check */
/* The receive happens to be posted first, but nothing makes it so. */
#include <assert.h>
#include <mpi.h>

int main(int argc, char **argv) {
  int rank, size, value = 0, flag = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  if (rank == 0) MPI_Recv(&value, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  if (rank == 1) MPI_Rsend(&value, 1, MPI_INT, 0, 0, MPI_COMM_WORLD); /* <- here */
  MPI_Finalize();
  return 0;
}
