/* expect: error ranks=2 code=request-not-completed fix="MPI_Cancel and then" */
/* The receive for a stop signal that never came is left behind. */
#include <mpi.h>
int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  int stop;
  MPI_Request request;
  MPI_Irecv(&stop, 1, MPI_INT, 1 - rank, 9, MPI_COMM_WORLD, &request); /* <- here */
#ifdef REPAIRED
  MPI_Cancel(&request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
#endif
  MPI_Finalize();
}
