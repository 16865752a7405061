/* expect: error ranks=3 code=buffer-too-small fix="Make the buffer larger" */
/* The root's array has room for one rank's part. */
#include <mpi.h>
#include <stdlib.h>
int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank, size;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  float part[4] = {0};
#ifdef REPAIRED
  float *whole = calloc(4 * size, sizeof *whole);
#else
  float *whole = calloc(4, sizeof *whole);
#endif
  MPI_Gather(part, 4, MPI_FLOAT, whole, 4, MPI_FLOAT, 0, MPI_COMM_WORLD); /* <- here */
  free(whole);
  MPI_Finalize();
}
