/* expect: error ranks=2 code=uncommitted-datatype fix="Call MPI_Type_commit" */
/* The vector is committed, and its resized copy is not. */
#include <mpi.h>
int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  int matrix[2][2] = {{0}}, mine[2];
  MPI_Datatype wide, column;
  MPI_Type_vector(2, 1, 2, MPI_INT, &wide);
  MPI_Type_commit(&wide);
  MPI_Type_create_resized(wide, 0, sizeof(int), &column);
#ifdef REPAIRED
  MPI_Type_commit(&column);
#endif
  MPI_Scatter(matrix, 1, column, mine, 2, MPI_INT, 0, MPI_COMM_WORLD); /* <- here */
  MPI_Type_free(&wide);
  MPI_Type_free(&column);
  MPI_Finalize();
}
