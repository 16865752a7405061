/* expect: error ranks=3 code=misplaced-in-place */
/* Unlike MPI_Reduce, this takes MPI_IN_PLACE on all ranks or on none. */
#include <mpi.h>

int main(int argc, char **argv) {
  int rank, value = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Allreduce(rank == 0 ? MPI_IN_PLACE : &rank, &value, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD); /* <- here */
  MPI_Finalize();
  return 0;
}
