/* expect: ok ranks=6 */
/* Each rank learns its neighbours from a pool of wildcard receives, and uses the same tag again later. */
#include <assert.h>
#include <mpi.h>

static int count_neighbours(int rank, int size) {
  MPI_Request requests[8];
  int from[8], total = 0;
  for (int i = 1; i < size; i++) MPI_Irecv(&from[i], 1, MPI_INT, MPI_ANY_SOURCE, 9, MPI_COMM_WORLD, &requests[i]);
  for (int i = 1; i < size; i++) MPI_Send(&rank, 1, MPI_INT, (rank + i) % size, 9, MPI_COMM_WORLD);
  for (int i = 1; i < size; i++) {
    MPI_Wait(&requests[i], MPI_STATUS_IGNORE);
    total += from[i];
  }
  return total;
}

int main(int argc, char **argv) {
  int rank, size, got;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  assert(count_neighbours(rank, size) == size * (size - 1) / 2 - rank);
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_Sendrecv(&rank, 1, MPI_INT, (rank + 1) % size, 9, &got, 1, MPI_INT, (rank + size - 1) % size, 9,
               MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  MPI_Finalize();
  return 0;
}
