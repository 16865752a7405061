/* expect: error ranks=2 code=ready-send-too-early only=check fix="and then tell the sender" */
/* The barrier comes before the receive is posted. */
#include <mpi.h>
int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  int halo;
  MPI_Request request;
#ifdef REPAIRED
  MPI_Irecv(&halo, 1, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD, &request);
  MPI_Barrier(MPI_COMM_WORLD);
#else
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_Irecv(&halo, 1, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD, &request);
#endif
  MPI_Rsend(&rank, 1, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD); /* <- here */
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Finalize();
}
