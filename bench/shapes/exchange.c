/* Neighbours on a line swap blocks, and all then send one to rank 0. Usage: exchange STEPS BYTES */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
  int rank, size;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  const int steps = atoi(argv[1]), n = atoi(argv[2]);
  const int peer[2] = {rank > 0 ? rank - 1 : MPI_PROC_NULL, rank + 1 < size ? rank + 1 : MPI_PROC_NULL};
  char *out = calloc(n, 1), *in = calloc(size + 2, n);
  MPI_Request *requests = malloc((size + 4) * sizeof *requests);
  long result = 0;
  out[0] = 1;
  for (int step = 0; step < steps; step++) {
    for (int d = 0; d < 2; d++) {
      MPI_Irecv(in + (size_t)d * n, n, MPI_CHAR, peer[d], 0, MPI_COMM_WORLD, &requests[d]);
      MPI_Isend(out, n, MPI_CHAR, peer[d], 0, MPI_COMM_WORLD, &requests[2 + d]);
    }
    MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
    result += in[n];
  }
  if (rank != 0) MPI_Send(out, n, MPI_CHAR, 0, 1, MPI_COMM_WORLD);
  for (int from = 1; rank == 0 && from < size; from++)
    MPI_Irecv(in + (size_t)from * n, n, MPI_CHAR, from, 1, MPI_COMM_WORLD, &requests[from - 1]);
  if (rank == 0) MPI_Waitall(size - 1, requests, MPI_STATUSES_IGNORE);
  free(out);
  free(in);
  free(requests);
  if (rank == 0) printf("result %ld time %.6g\n", result, MPI_Wtime());
  MPI_Finalize();
  return 0;
}
