/* expect: crash ranks=6 code=assertion-failed only=check */
/* The workers look alike, but the last one miscounts its fourth task. */
#include <assert.h>
#include <mpi.h>

enum { TASKS = 12 };

int main(int argc, char **argv) {
  int rank, size, value = 1, sum = 0;
  MPI_Status status;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  for (int done = 0; rank == 0 && done < TASKS + size - 1; done++) {
    MPI_Recv(&value, 1, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &status);
    sum += value;
    const int more = done < TASKS;
    MPI_Send(&more, 1, MPI_INT, status.MPI_SOURCE, 0, MPI_COMM_WORLD);
  }
  for (int more = rank > 0, tasks = 0; more; tasks++) {
    value = rank == size - 1 && tasks == 4 ? 0 : 1;
    MPI_Sendrecv(&value, 1, MPI_INT, 0, 0, &more, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }
  assert(rank > 0 || sum == TASKS + size - 1);
  MPI_Finalize();
  return 0;
}
