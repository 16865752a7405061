/* expect: error ranks=3 code=ready-send-too-early only=check */
/* The root need not wait for a rank that gives it nothing. */
#include <mpi.h>

int main(int argc, char **argv) {
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  int all[3] = {0}, counts[3] = {1, 0, 1}, offsets[3] = {0, 1, 2};
  int token = 0;
  MPI_Request request = MPI_REQUEST_NULL;
  if (rank == 1) MPI_Irecv(&token, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, &request);
  MPI_Gatherv(&rank, counts[rank], MPI_INT, all, counts, offsets, MPI_INT, 0, MPI_COMM_WORLD);
  if (rank == 0) MPI_Rsend(&token, 1, MPI_INT, 1, 0, MPI_COMM_WORLD); /* <- here */
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Finalize();
  return 0;
}
