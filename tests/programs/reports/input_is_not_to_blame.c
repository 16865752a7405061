/* expect: deadlock ranks=2 code=collective-not-joined avoiding="Only rank 0 read" */
/* One value is passed on in an array and one by a helper. Only rank 0 needs the seed. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
static void agree_on(int *value) { MPI_Bcast(value, 1, MPI_INT, 0, MPI_COMM_WORLD); }
int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  int steps = 0, seed = 0, stride = 0, settings[1];
  if (rank == 0) {
    sscanf("3 7 1", "%d %d %d", &steps, &seed, &stride);
    settings[0] = steps;
    srand(seed);
  }
  MPI_Bcast(settings, 1, MPI_INT, 0, MPI_COMM_WORLD);
  steps = settings[0];
  agree_on(&stride);
  for (int i = rank; i < steps; i += stride) {
    MPI_Barrier(MPI_COMM_WORLD); /* <- here */
  }
  MPI_Finalize();
}
