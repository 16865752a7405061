/* expect: crash ranks=2 code=assertion-failed only=check */
/* A receive can be cancelled although its message was sent before a barrier. */
#include <assert.h>
#include <mpi.h>

int main(int argc, char **argv) {
  int rank, size, value = 0, flag = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  MPI_Request request;
  MPI_Status status;
  if (rank == 0) MPI_Irecv(&value, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, &request);
  if (rank == 1) MPI_Isend(&value, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, &request);
  MPI_Barrier(MPI_COMM_WORLD);
  if (rank == 0) MPI_Cancel(&request);
  MPI_Wait(&request, &status);
  MPI_Test_cancelled(&status, &flag);
  assert(!flag); /* <- here */
  MPI_Finalize();
  return 0;
}
