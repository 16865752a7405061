/* expect: deadlock ranks=2 code=send-needs-buffering only=check fix="in the order in which they are sent" */
/* The wildcard is on the cycle this time. */
#include <mpi.h>
int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  int value = 0;
  for (int i = 0; i < 2; i++) {
#ifdef REPAIRED
    const int wanted = i;
#else
    const int wanted = 1 - i;
#endif
    if (rank == 0) MPI_Recv(&value, 1, MPI_INT, MPI_ANY_SOURCE, wanted, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (rank == 1) MPI_Send(&rank, 1, MPI_INT, 0, i, MPI_COMM_WORLD); /* <- here */
  }
  MPI_Finalize();
}
