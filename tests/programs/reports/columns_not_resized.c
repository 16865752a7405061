/* expect: error ranks=4 code=buffer-too-small saying="extent" fix="MPI_Type_create_resized" */
/* Each column is taken to begin where the one before ends. */
#include <mpi.h>
#include <stdlib.h>
int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  double *matrix = calloc(16, sizeof *matrix), mine[4];
  MPI_Datatype column;
  MPI_Type_vector(4, 1, 4, MPI_DOUBLE, &column);
#ifdef REPAIRED
  MPI_Datatype wide = column;
  MPI_Type_create_resized(wide, 0, sizeof(double), &column);
  MPI_Type_free(&wide);
#endif
  MPI_Type_commit(&column);
  MPI_Scatter(matrix, 1, column, mine, 4, MPI_DOUBLE, 0, MPI_COMM_WORLD); /* <- here */
  MPI_Type_free(&column);
  free(matrix);
  MPI_Finalize();
}
