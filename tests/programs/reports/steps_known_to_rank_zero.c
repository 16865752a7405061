/* expect: deadlock ranks=2 code=collective-not-joined saying="Only rank 0 read 'steps'" fix=MPI_Bcast */
/* The tolerance is passed on, and the number of steps is not. */
#include <mpi.h>
#include <stdio.h>
int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  int steps = 0;
  double tolerance = 0;
  if (rank == 0) {
    sscanf("3 0.5", "%d %lf", &steps, &tolerance);
  }
  MPI_Bcast(&tolerance, 1, MPI_DOUBLE, 0, MPI_COMM_WORLD);
  int rounds = 2 * steps;
  for (int i = 0; i < rounds; i++) {
    MPI_Barrier(MPI_COMM_WORLD); /* <- here */
  }
  MPI_Finalize();
}
