/* expect: error ranks=3 code=ready-send-too-early only=check */
/* A rank that gets no part of the result needs no other rank. */
#include <mpi.h>

int main(int argc, char **argv) {
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  int in[2] = {1, 1}, out = 0, counts[3] = {0, 1, 1};
  int token = 0;
  MPI_Request request = MPI_REQUEST_NULL;
  if (rank == 1) MPI_Irecv(&token, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, &request);
  MPI_Reduce_scatter(in, &out, counts, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  if (rank == 0) MPI_Rsend(&token, 1, MPI_INT, 1, 0, MPI_COMM_WORLD); /* <- here */
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Finalize();
  return 0;
}
