/* any_gather, with all that could hide that two orders of arrival lead to the same state. */
#include <assert.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(int argc, char **argv) {
  int rank, size;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  const double start = MPI_Wtime();
  if (rank == 0) {
    int **rows = calloc(size, sizeof *rows), sum = 0;
    for (int i = 0; i < size; i++) rows[i] = malloc(100 * i);
    for (int i = 1; i < size; i++) {
      int *value = malloc(sizeof *value);
      char *text = malloc(100);
      MPI_Recv(value, 1, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
      sum += *value;
      sprintf(text, "received %d, %g", *value, *value / 3.0);
      printf("received %d of %d", i, size - 1);
      putchar('\n');
      free(rows[*value]);
      rows[*value] = NULL;
      free(value);
      free(text);
    }
    assert(sum == size * (size - 1) / 2 && MPI_Wtime() > start);
  } else {
    printf("rank %d sends\n", rank);
    MPI_Send(&rank, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
  }
  MPI_Finalize();
  return 0;
}
