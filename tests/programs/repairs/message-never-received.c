/* expect: error ranks=3 code=message-never-received only=run fix="Receive the message" */
/* The manager stops at the first answer. */
#include <mpi.h>
int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank, size;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  int answer = rank;
  if (rank > 0) MPI_Send(&answer, 1, MPI_INT, 0, 0, MPI_COMM_WORLD); /* <- here */
  if (rank == 0) {
    MPI_Recv(&answer, 1, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
#ifdef REPAIRED
    for (int i = 2; i < size; i++) MPI_Recv(&answer, 1, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
#endif
  }
  MPI_Finalize();
}
