/* expect: crash ranks=8 code=assertion-failed only=check */
/* Tasks in flight are kept in a ring of 32 slots, which a result that is overtaken 32 times outlives. */
#include <assert.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { WORK, STOP };

int main(int argc, char **argv) {
  int rank, size;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  const long tasks = 200;
  long slots[32];
  long value, next = 0, sum = 0;
  MPI_Status status;
  if (rank == 0) {
    for (int worker = 1; worker < size; worker++, next++) {
      slots[next % 32] = next;
      MPI_Send(&next, 1, MPI_LONG, worker, WORK, MPI_COMM_WORLD);
    }
    for (long done = 0; done < tasks; done++, next++) {
      MPI_Recv(&value, 1, MPI_LONG, MPI_ANY_SOURCE, WORK, MPI_COMM_WORLD, &status);
      assert(slots[value / 2 % 32] == value / 2); /* <- here */
      sum += value;
      slots[next % 32] = next;
      MPI_Send(&next, 1, MPI_LONG, status.MPI_SOURCE, next < tasks ? WORK : STOP, MPI_COMM_WORLD);
    }
    assert(sum == tasks * (tasks - 1));
    printf("result %ld time %.6g\n", sum, MPI_Wtime());
  } else {
    for (;;) {
      MPI_Recv(&value, 1, MPI_LONG, 0, MPI_ANY_TAG, MPI_COMM_WORLD, &status);
      if (status.MPI_TAG == STOP) break;
      value *= 2;
      MPI_Send(&value, 1, MPI_LONG, 0, WORK, MPI_COMM_WORLD);
    }
  }
  MPI_Finalize();
  return 0;
}
