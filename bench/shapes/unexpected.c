/* Rank 0 takes its waiting messages newest first. Usage: unexpected MESSAGES-PER-RANK */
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
  long result = 0;
  for (int tag = 0; rank != 0 && tag < count; tag++) MPI_Send(&tag, 1, MPI_INT, 0, tag, MPI_COMM_WORLD);
  MPI_Barrier(MPI_COMM_WORLD);
  for (int tag = count - 1; rank == 0 && tag >= 0; tag--) {
    for (int from = size - 1, value; from > 0; from--) {
      MPI_Recv(&value, 1, MPI_INT, from, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
      assert(value == tag);
      result += value;
    }
  }
  if (rank == 0) printf("result %ld time %.6g\n", result, MPI_Wtime());
  MPI_Finalize();
  return 0;
}
