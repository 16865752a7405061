/* expect: ok ranks=2 */
/* A put to one column meets none of the stores to the others. */
#include <mpi.h>

int main(int argc, char** argv) {
  int rank;
  MPI_Win win;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  static int cells[600][600], edge[600];
  MPI_Datatype column;
  MPI_Type_vector(600, 1, 600, MPI_INT, &column);
  MPI_Type_commit(&column);
  MPI_Win_create(cells, sizeof cells, sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &win);
  MPI_Win_fence(0, win);
  MPI_Put(edge, 600, MPI_INT, 1 - rank, 0, 1, column, win);
  for (int j = 1; j < 600; j++) {
    for (int i = 0; i < 600; i++) cells[i][j] = i;
  }
  MPI_Win_fence(0, win);
  MPI_Type_free(&column);
  MPI_Win_free(&win);
  MPI_Finalize();
  return 0;
}
