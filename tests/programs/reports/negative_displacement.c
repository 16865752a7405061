/* expect: error ranks=3 code=buffer-too-small saying="displacement for rank 0 is -2" fix="displacement" */
/* The displacements are counted from rank 1. */
#include <mpi.h>
#include <stdlib.h>
int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  int counts[3], starts[3], part[2] = {rank, rank};
  int *whole = calloc(6, sizeof *whole);
  for (int i = 0; i < 3; i++) {
    counts[i] = 2;
#ifdef REPAIRED
    starts[i] = 2 * i;
#else
    starts[i] = 2 * (i - 1);
#endif
  }
  MPI_Gatherv(part, 2, MPI_INT, whole, counts, starts, MPI_INT, 0, MPI_COMM_WORLD); /* <- here */
  free(whole);
  MPI_Finalize();
}
