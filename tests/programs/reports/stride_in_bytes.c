/* expect: error ranks=2 code=buffer-too-small saying="stride of 256 bytes" fix="stride" */
/* The stride of a vector is in elements. */
#include <mpi.h>
#include <stdlib.h>
int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  double *matrix = calloc(16, sizeof *matrix);
  MPI_Datatype column;
#ifdef REPAIRED
  MPI_Type_vector(4, 1, 4, MPI_DOUBLE, &column);
#else
  MPI_Type_vector(4, 1, 4 * sizeof(double), MPI_DOUBLE, &column);
#endif
  MPI_Type_commit(&column);
  MPI_Bcast(matrix, 1, column, 0, MPI_COMM_WORLD); /* <- here */
  MPI_Type_free(&column);
  free(matrix);
  MPI_Finalize();
}
