/* expect: crash ranks=2 code=assertion-failed only=check */
/* A message seems to arrive before it was sent, as MPI_Wtime need not be global. */
#include <assert.h>
#include <mpi.h>

int main(int argc, char **argv) {
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  double sent = MPI_Wtime();
  MPI_Bcast(&sent, 1, MPI_DOUBLE, 0, MPI_COMM_WORLD);
  assert(MPI_Wtime() >= sent); /* <- here */
  MPI_Finalize();
  return 0;
}
