/* expect: crash ranks=2 code=assertion-failed only=check */
/* A small search tries more than the first turns of a loop. */
#include <assert.h>
#include <mpi.h>

int main(int argc, char **argv) {
  int rank, size, value = 0, flag = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  int polls = 0;
  if (rank == 1) MPI_Send(&value, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
  for (; rank == 0 && !flag; polls++) MPI_Iprobe(1, 0, MPI_COMM_WORLD, &flag, MPI_STATUS_IGNORE);
  if (rank == 0) MPI_Recv(&value, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  assert(polls != 5); /* <- here */
  MPI_Finalize();
  return 0;
}
