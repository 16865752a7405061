/* expect: crash ranks=3 code=assertion-failed only=check */
/* A rank may leave MPI_Alltoallv before a rank from which it receives nothing has entered (MPI 4.1, 6.1). */
#include <assert.h>
#include <mpi.h>

int main(int argc, char **argv) {
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  int out = rank, in = 0, sends[3] = {0}, receives[3] = {0}, offsets[3] = {0}, x = rank;
  MPI_Request request;
  sends[rank] = receives[rank] = 1;
  if (rank == 1) MPI_Isend(&out, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, &request);
  if (rank == 0) {
    MPI_Recv(&x, 1, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    assert(x == 1); /* <- here */
  }
  MPI_Alltoallv(&out, sends, offsets, MPI_INT, &in, receives, offsets, MPI_INT, MPI_COMM_WORLD);
  if (rank == 1) MPI_Wait(&request, MPI_STATUS_IGNORE);
  if (rank == 2) MPI_Send(&out, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
  if (rank == 0) MPI_Recv(&x, 1, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  MPI_Finalize();
  return 0;
}
