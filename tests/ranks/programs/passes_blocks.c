/* Each rank passes a block of so many bytes to the next, twice. */
#include <assert.h>
#include <mpi.h>
#include <stdlib.h>

int main(int argc, char **argv) {
  int rank, size;
  const int bytes = atoi(argv[1]);
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  const int before = (rank + size - 1) % size;
  for (int round = 0; round < 2; ++round) {
    char *block = calloc(bytes, 1);
    block[0] = block[bytes - 1] = (char)rank;
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Sendrecv_replace(block, bytes, MPI_CHAR, (rank + 1) % size, 0, before, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    assert(block[0] == (char)before && block[bytes - 1] == (char)before);
    free(block);
  }
  MPI_Finalize();
}
