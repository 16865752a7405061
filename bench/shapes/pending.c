/* Each rank keeps many receives pending, and they are met newest first. Usage: pending REQUESTS */
#include <assert.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
  int rank, size;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  const int count = atoi(argv[1]);
  int *values = malloc(count * sizeof *values);
  MPI_Request *requests = malloc(count * sizeof *requests);
  for (int tag = 0; tag < count; tag++)
    MPI_Irecv(&values[tag], 1, MPI_INT, (rank + size - 1) % size, tag, MPI_COMM_WORLD, &requests[tag]);
  MPI_Barrier(MPI_COMM_WORLD);
  for (int tag = count - 1; tag >= 0; tag--) MPI_Send(&tag, 1, MPI_INT, (rank + 1) % size, tag, MPI_COMM_WORLD);
  MPI_Waitall(count, requests, MPI_STATUSES_IGNORE);
  long result = 0;
  for (int tag = 0; tag < count; tag++) result += values[tag] == tag;
  assert(result == count);
  free(values);
  free(requests);
  if (rank == 0) printf("result %ld time %.6g\n", result, MPI_Wtime());
  MPI_Finalize();
  return 0;
}
