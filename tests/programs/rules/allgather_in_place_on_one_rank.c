/* expect: error ranks=2 code=misplaced-in-place */
/* All ranks must pass MPI_IN_PLACE, or none (MPI 4.1, 6.7). */
#include <mpi.h>

int main(int argc, char **argv) {
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  int all[2] = {0};
  MPI_Allgather(rank == 0 ? MPI_IN_PLACE : &rank, 1, MPI_INT, all, 1, MPI_INT, MPI_COMM_WORLD); /* <- here */
  MPI_Finalize();
  return 0;
}
