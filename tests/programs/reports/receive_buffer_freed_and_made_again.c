/* expect: error ranks=2 code=buffer-released saying="frees it here" */
/* The new block takes the very place of the old one. */
#include <mpi.h>
#include <stdlib.h>
int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  int *row = malloc(4 * sizeof *row), out[4] = {0};
  MPI_Request request;
  MPI_Irecv(row, 4, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD, &request);
  free(row); /* <- here */
  row = malloc(4 * sizeof *row);
  MPI_Send(out, 4, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  free(row);
  MPI_Finalize();
}
