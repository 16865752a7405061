/* expect: error ranks=2 code=misplaced-in-place fix="recvbuf at the root" */
/* MPI_IN_PLACE stands for the wrong buffer of a scatter. */
#include <mpi.h>
#include <stddef.h>
int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  int data[2] = {1, 2};
#ifdef REPAIRED
  MPI_Scatter(data, 1, MPI_INT, rank == 0 ? MPI_IN_PLACE : data, 1, MPI_INT, 0, MPI_COMM_WORLD);
#else
  MPI_Scatter(rank == 0 ? MPI_IN_PLACE : NULL, 1, MPI_INT, data, 1, MPI_INT, 0, MPI_COMM_WORLD); /* <- here */
#endif
  MPI_Finalize();
}
