/* expect: deadlock ranks=3 code=receive-never-matched fix="as many messages" */
/* The manager also waits for a result from itself. */
#include <mpi.h>
int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank, size;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  int result = rank;
  if (rank > 0) MPI_Send(&result, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
#ifdef REPAIRED
  const int results = size - 1;
#else
  const int results = size;
#endif
  for (int i = 0; rank == 0 && i < results; i++) MPI_Recv(&result, 1, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE); /* <- here */
  MPI_Finalize();
}
