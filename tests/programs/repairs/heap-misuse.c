/* expect: crash ranks=2 code=heap-misuse only=check fix="the size that was allocated" */
/* The strip has no room for its two ghost cells. */
#include <mpi.h>
#include <stdlib.h>
int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank, size;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  int cells = 8 / size;
#ifdef REPAIRED
  double *strip = malloc((cells + 2) * sizeof *strip);
#else
  double *strip = malloc(cells * sizeof *strip);
#endif
  for (int i = 0; i <= cells; i++) strip[i] = rank; /* <- here */
  free(strip);
  MPI_Finalize();
}
