/* expect: crash ranks=2 code=assertion-failed only=check */
/* A large unset value makes a good start for a minimum, and the zero of fresh memory does not. */
#include <assert.h>
#include <mpi.h>
#include <stdlib.h>

int main(int argc, char **argv) {
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  int *least = malloc(sizeof(int)); /* <- here */
  for (int value = 5; value < 9; value++)
    if (value < *least) *least = value;
  assert(*least == 5);
  free(least);
  MPI_Finalize();
  return 0;
}
