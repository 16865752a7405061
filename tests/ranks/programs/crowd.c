/* Keeps data in every kind of place while a token goes round. Prints what depends on no schedule. */
#include <assert.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/random.h>
#include <time.h>
#include <unistd.h>

int countCall(void);

static int large[1 << 20];

int main(int argc, char **argv) {
  int rank, size, local[100];
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  int *block = malloc(sizeof *block);
  *block = local[99] = large[500000] = rank;
  for (int lap = 1; lap <= 2; lap++) {
    MPI_Sendrecv(&local[99], 1, MPI_INT, (rank + 1) % size, 0, &local[0], 1, MPI_INT, (rank + size - 1) % size, 0,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    assert(local[0] == (rank + size - 1) % size && local[99] == rank && *block == rank);
    assert(large[500000] == rank && countCall() == 100 + lap);
  }
  unsigned noise;
  assert(getrandom(&noise, sizeof noise, 0) > 0);
  if (rank == size - 1) printf("%p %p %d %ld %u\n", (void *)local, (void *)block, getpid(), time(NULL), noise);
  MPI_Finalize();
  return 0;
}
