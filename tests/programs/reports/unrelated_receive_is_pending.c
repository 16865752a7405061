/* expect: deadlock ranks=2 code=send-needs-buffering only=check avoiding="same tag" */
/* The receive with tag 9 is for a later message. */
#include <mpi.h>
int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  int stop, value, other = 1 - rank;
  MPI_Request request;
  MPI_Irecv(&stop, 1, MPI_INT, other, 9, MPI_COMM_WORLD, &request);
  MPI_Send(&rank, 1, MPI_INT, other, 0, MPI_COMM_WORLD); /* <- here */
  MPI_Recv(&value, 1, MPI_INT, other, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  MPI_Send(&rank, 1, MPI_INT, other, 9, MPI_COMM_WORLD);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Finalize();
}
