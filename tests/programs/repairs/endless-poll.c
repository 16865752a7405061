/* expect: deadlock ranks=2 code=endless-poll only=run fix="the same communicator" */
/* The stop signal is sent on another communicator. */
#include <mpi.h>
int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm control;
  MPI_Comm_dup(MPI_COMM_WORLD, &control);
  int stop = 1, done = 0;
  MPI_Request request;
#ifdef REPAIRED
  if (rank == 0) MPI_Send(&stop, 1, MPI_INT, 1, 0, control);
#else
  if (rank == 0) MPI_Send(&stop, 1, MPI_INT, 1, 0, MPI_COMM_WORLD);
#endif
  if (rank == 1) {
    MPI_Irecv(&stop, 1, MPI_INT, 0, 0, control, &request);
    while (!done) MPI_Test(&request, &done, MPI_STATUS_IGNORE); /* <- here */
  }
  MPI_Comm_free(&control);
  MPI_Finalize();
}
