/* Integrates 4 / (1 + x * x) from 0 to 1. Ranks take every size-th strip, and their threads share those. */
#include <mpi.h>
#include <stdio.h>

int main(int argc, char **argv) {
  enum { STRIPS = 1000000 };
  int provided, rank, size;
  double sum = 0, pi;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
#pragma omp parallel for num_threads(4)
  for (int i = rank; i < STRIPS; i += size) {
    const double x = (i + 0.5) / STRIPS;
    sum += 4 / (1 + x * x) / STRIPS;
  }
  MPI_Reduce(&sum, &pi, 1, MPI_DOUBLE, MPI_SUM, 0, MPI_COMM_WORLD);
  if (rank == 0) printf("pi is about %.6f\n", pi);
  MPI_Finalize();
  return 0;
}
