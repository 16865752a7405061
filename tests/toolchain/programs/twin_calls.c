/* An optimiser would make one call of the two, and that a jump. */
#include <mpi.h>

int value;

__attribute__((noinline)) void wait_for_other(int rank) {
  if (rank == 0) {
    MPI_Probe(1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  } else {
    value = 1;
    MPI_Probe(0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }
}

int main(void) {
  int rank;
  MPI_Init(0, 0);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  wait_for_other(rank);
  return MPI_Finalize();
}
