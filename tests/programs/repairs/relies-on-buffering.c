/* expect: warning ranks=2 code=relies-on-buffering only=run fix="MPI_Irecv before this send" */
/* The manager sends a task to itself too. */
#include <mpi.h>
int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank, size;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  int task = 5, mine;
#ifdef REPAIRED
  MPI_Request request;
  MPI_Irecv(&mine, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, &request);
#endif
  for (int to = 0; rank == 0 && to < size; to++) MPI_Send(&task, 1, MPI_INT, to, 0, MPI_COMM_WORLD); /* <- here */
#ifdef REPAIRED
  MPI_Wait(&request, MPI_STATUS_IGNORE);
#else
  MPI_Recv(&mine, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
#endif
  MPI_Finalize();
}
