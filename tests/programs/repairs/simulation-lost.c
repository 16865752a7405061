/* expect: crash ranks=2 code=simulation-lost fix="stale pointer" */
/* A pointer that was never meant for data is cleared as if it were an array. */
#include <mpi.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Barrier(MPI_COMM_WORLD);
#ifdef REPAIRED
  char *table = malloc(65536);
#else
  char *table = (char *)getauxval(AT_EXECFN) - 65536;
#endif
  memset(table, 1, 65536);
  MPI_Finalize();
}
