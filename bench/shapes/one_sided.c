/* Puts between fences, then accumulates under a lock. Usage: one_sided STEPS LONGS */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
  int rank, size;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  const int steps = atoi(argv[1]), n = atoi(argv[2]), next = (rank + 1) % size;
  long *out = calloc(n, sizeof *out), *exposed = calloc(n, sizeof *exposed), result = 0;
  MPI_Win window;
  MPI_Win_create(exposed, n * sizeof *exposed, sizeof *exposed, MPI_INFO_NULL, MPI_COMM_WORLD, &window);
  for (int step = 0; step < steps; step++) {
    out[0] = rank + step;
    MPI_Win_fence(MPI_MODE_NOPRECEDE, window);
    MPI_Put(out, n, MPI_LONG, next, 0, n, MPI_LONG, window);
    MPI_Win_fence(MPI_MODE_NOSUCCEED, window);
    result += exposed[0];
  }
  MPI_Barrier(MPI_COMM_WORLD);
  for (int step = 0; step < steps; step++) {
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, next, 0, window);
    MPI_Accumulate(out, n, MPI_LONG, next, 0, n, MPI_LONG, MPI_SUM, window);
    MPI_Win_unlock(next, window);
  }
  MPI_Win_free(&window);
  result += exposed[0];
  free(out);
  free(exposed);
  if (rank == 0) printf("result %ld time %.6g\n", result, MPI_Wtime());
  MPI_Finalize();
  return 0;
}
