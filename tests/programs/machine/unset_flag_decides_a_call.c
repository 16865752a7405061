/* expect: warning ranks=2 code=depends-on-unset-memory only=check */
/* Nothing is printed, but whether the ranks meet again depends on a flag that nobody set. */
#include <mpi.h>
#include <stdlib.h>

int main(int argc, char **argv) {
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  int *unused = malloc(sizeof(int));
  int *again = malloc(sizeof(int)); /* <- here */
  if (*again) MPI_Barrier(MPI_COMM_WORLD);
  free(again);
  free(unused);
  MPI_Finalize();
  return 0;
}
