/* expect: ok ranks=13 schedules=479001600 */
/* 12! orders of arrival reach few states, although the ranks print, read the clock and use the heap. */
#include <assert.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
  int rank, size, value = 0, flag = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  const double start = MPI_Wtime();
  if (rank > 0) MPI_Send(&rank, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
  for (int i = 1; rank == 0 && i < size; i++) {
    int *part = malloc(sizeof *part);
    MPI_Recv(part, 1, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    value += *part;
    free(part);
    printf("%d parts\n", i);
  }
  assert(MPI_Wtime() > start && (rank > 0 || value == size * (size - 1) / 2));
  MPI_Finalize();
  return 0;
}
