#include <mpi.h>
#include <stdio.h>

int main(int argc, char** argv) {
  int rank, sum;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  const double start = MPI_Wtime();
  for (volatile int i = 0; i < 1000000;) i = i + 1;
  const double elapsed = MPI_Wtime() - start;
  MPI_Reduce(&rank, &sum, 1, MPI_INT, MPI_SUM, 0, MPI_COMM_WORLD);
  if (rank == 0) printf("sum %d, %s\n", sum, elapsed > 1e-4 ? "counted" : "free");
  MPI_Finalize();
  return 0;
}
