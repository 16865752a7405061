/* expect: error ranks=2 code=request-overwritten fix="its own variable" */
/* The send and the receive of an exchange share one request. */
#include <mpi.h>
int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  int halo;
  MPI_Request requests[2] = {MPI_REQUEST_NULL, MPI_REQUEST_NULL};
  MPI_Isend(&rank, 1, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD, &requests[0]); /* <- here */
#ifdef REPAIRED
  MPI_Irecv(&halo, 1, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD, &requests[1]);
#else
  MPI_Irecv(&halo, 1, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD, &requests[0]);
#endif
  MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
  MPI_Finalize();
}
