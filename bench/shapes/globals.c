/* Ranks with 100 MB of globals each pass values along. Usage: globals STEPS */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { CELLS = 12500000 };
long grid[CELLS];

int main(int argc, char **argv) {
  int rank, size;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  const int steps = atoi(argv[1]);
  long at = 0;
  for (int step = 0; step < steps; step++) {
    const long next = (at + 1001) % CELLS;
    grid[at] += rank;
    MPI_Sendrecv(&grid[at], 1, MPI_LONG, (rank + 1) % size, 0, &grid[next], 1, MPI_LONG, (rank + size - 1) % size, 0,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    at = next;
  }
  const long result = grid[at];
  if (rank == 0) printf("result %ld time %.6g\n", result, MPI_Wtime());
  MPI_Finalize();
  return 0;
}
