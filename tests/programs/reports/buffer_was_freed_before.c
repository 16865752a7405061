/* expect: error ranks=2 code=invalid-buffer only=check saying="freed it here" */
/* The report names the free. */
#include <mpi.h>
#include <stdlib.h>
int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  int *row = calloc(4, sizeof *row);
  free(row); /* <- here */
  MPI_Bcast(row, 4, MPI_INT, 0, MPI_COMM_WORLD);
  MPI_Finalize();
}
