/* expect: warning ranks=2 code=not-portable only=check */
/* MPI_Comm_free is collective, and may wait. */
#include <mpi.h>

int main(int argc, char **argv) {
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm comms[2];
  for (int i = 0; i < 2; i++) MPI_Comm_dup(MPI_COMM_WORLD, &comms[i]);
  for (int i = 0; i < 2; i++) MPI_Comm_free(&comms[(i + rank) % 2]); /* <- here */
  MPI_Finalize();
  return 0;
}
