/* expect: crash ranks=1 code=invalid-memory-access only=check */
/* The report of a crash names the unset memory that caused it. */
#include <mpi.h>
#include <stdlib.h>

struct list { int *values; };

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  struct list *list = malloc(sizeof *list); /* <- here */
  list->values[0] = 1;
  MPI_Finalize();
  return 0;
}
