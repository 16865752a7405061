/* expect: error ranks=2 code=buffer-read-early only=check fix="MPI_Wait before using" */
/* One MPI_Test is taken for a wait. */
#include <mpi.h>
#include <stdio.h>
int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  int steps = rank == 0 ? 10 : 0, done;
  MPI_Request request;
  MPI_Ibcast(&steps, 1, MPI_INT, 0, MPI_COMM_WORLD, &request);
  MPI_Test(&request, &done, MPI_STATUS_IGNORE);
#ifdef REPAIRED
  MPI_Wait(&request, MPI_STATUS_IGNORE);
#endif
  printf("%d steps\n", steps); /* <- here */
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Finalize();
}
