/* expect: ok ranks=2 only=run */
/* The loop changes nothing, but it watches the clock. */
#include <mpi.h>
#include <stdio.h>

int main(int argc, char **argv) {
  int rank, size;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  while (MPI_Wtime() < 0.002) putchar('\n');
  MPI_Finalize();
  return 0;
}
