/* expect: error ranks=1 code=buffer-in-use only=check */
/* A halo's row and column share their corner. */
#include <mpi.h>

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int grid[3][3], edge[3] = {0};
  MPI_Datatype column;
  MPI_Request requests[2];
  MPI_Type_vector(3, 1, 3, MPI_INT, &column);
  MPI_Type_commit(&column);
  MPI_Irecv(&grid[0][2], 1, column, 0, 0, MPI_COMM_WORLD, &requests[0]);
  MPI_Irecv(grid[2], 3, MPI_INT, 0, 0, MPI_COMM_WORLD, &requests[1]); /* <- here */
  for (int i = 0; i < 2; i++) MPI_Send(edge, 3, MPI_INT, 0, 0, MPI_COMM_WORLD);
  MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
  MPI_Type_free(&column);
  MPI_Finalize();
  return 0;
}
