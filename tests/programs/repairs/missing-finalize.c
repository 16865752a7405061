/* expect: error ranks=2 code=missing-finalize fix="or calls exit" */
/* After the usage message, every rank leaves through exit. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (argc < 2) {
    if (rank == 0) puts("usage: solve SIZE");
#ifdef REPAIRED
    MPI_Finalize();
#endif
    exit(0);
  }
  MPI_Finalize();
}
