/* expect: crash ranks=3 code=stack-overflow fix="recursion ends" */
/* The recursion over the ranks misses its end for odd sizes. */
#include <mpi.h>
#include <stdio.h>
static int rounds(int ranks) {
#ifdef REPAIRED
  if (ranks <= 0) return 0;
#else
  if (ranks == 0) return 0;
#endif
  return 1 + rounds(ranks - 2);
}
int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank, size;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  printf("%d rounds\n", rounds(size));
  MPI_Finalize();
}
