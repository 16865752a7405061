/* expect: crash ranks=2 code=invalid-memory-access fix="into an array" */
/* A default name is changed in place. */
#include <mpi.h>
#include <stdio.h>
int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
#ifdef REPAIRED
  char name[] = "part0.dat";
#else
  char *name = "part0.dat";
#endif
  name[4] += rank; /* <- here */
  puts(name);
  MPI_Finalize();
}
