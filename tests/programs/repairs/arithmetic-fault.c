/* expect: crash ranks=1 code=arithmetic-fault fix="Check the divisor" */
/* The tasks are shared among the workers, and there are none. */
#include <mpi.h>
#include <stdio.h>
int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank, size;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
#ifdef REPAIRED
  int workers = size > 1 ? size - 1 : 1;
#else
  int workers = size - 1;
#endif
  printf("%d tasks each\n", 12 / workers); /* <- here */
  MPI_Finalize();
}
