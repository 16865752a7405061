#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

static int value(int i) { return i * i % 100; }

int main(int argc, char **argv) {
  int rank, size, sum = 0, part;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  int n = atoi(argv[1]);
  for (int i = 1 + rank; i <= n; i += size) sum += value(i);
  if (rank != 0) MPI_Send(&sum, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
  for (int from = 1; rank == 0 && from < size; from++) {
    MPI_Recv(&part, 1, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    sum += part;
  }
  if (rank == 0) {
    printf("mean = %.2f\n", (double)sum / n);
    FILE *file = fopen("mean.txt", "w");
    fprintf(file, "%.2f\n", (double)sum / n);
    fclose(file);
  }
  MPI_Finalize();
  return 0;
}
