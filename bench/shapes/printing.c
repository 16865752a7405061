/* Every rank prints all the time. Usage: printing LINES */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
  int rank, size;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  const long result = atol(argv[1]);
  for (long line = 0; line < result; line++) {
    printf("rank %d of %d is at line %ld\n", rank, size, line);
    if (line % 100 == 99) MPI_Barrier(MPI_COMM_WORLD);
  }
  if (rank == 0) printf("result %ld time %.6g\n", result, MPI_Wtime());
  MPI_Finalize();
  return 0;
}
