/* expect: crash ranks=3 code=mpi-abort fix="what the program printed" */
/* The program gives up on sizes that do not divide. */
#include <mpi.h>
#include <stdio.h>
int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank, size;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
#ifdef REPAIRED
  int cells = 12;
#else
  int cells = 10;
#endif
  if (cells % size != 0) {
    fprintf(stderr, "the number of cells must be a multiple of %d\n", size);
    MPI_Abort(MPI_COMM_WORLD, 3); /* <- here */
  }
  MPI_Finalize();
}
