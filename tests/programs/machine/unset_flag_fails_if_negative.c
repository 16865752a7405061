/* expect: crash ranks=1 code=assertion-failed only=check */
/* Only a negative unset value looks like an error code. */
#include <assert.h>
#include <mpi.h>
#include <stdlib.h>

int main(int argc, char **argv) {
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  int *code = malloc(sizeof(int)); /* <- here */
  assert(*code >= 0);
  free(code);
  MPI_Finalize();
  return 0;
}
