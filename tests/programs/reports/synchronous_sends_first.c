/* expect: deadlock ranks=2 code=wait-cycle fix="Receive before sending" avoiding="same tag" */
/* No buffering helps these sends, and the pending receive is for a later message. */
#include <mpi.h>
int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  int stop, value, other = 1 - rank;
  MPI_Request request;
  MPI_Irecv(&stop, 1, MPI_INT, other, 9, MPI_COMM_WORLD, &request);
#ifdef REPAIRED
  if (rank == 1) MPI_Recv(&value, 1, MPI_INT, other, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  MPI_Ssend(&rank, 1, MPI_INT, other, 0, MPI_COMM_WORLD);
  if (rank == 0) MPI_Recv(&value, 1, MPI_INT, other, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
#else
  MPI_Ssend(&rank, 1, MPI_INT, other, 0, MPI_COMM_WORLD); /* <- here */
  MPI_Recv(&value, 1, MPI_INT, other, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
#endif
  MPI_Send(&rank, 1, MPI_INT, other, 9, MPI_COMM_WORLD);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Finalize();
}
