/* expect: crash ranks=2 code=nonzero-exit fix="return 0 from main" */
/* main returns the number of hits. */
#include <mpi.h>
int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int mine = 1, hits;
  MPI_Allreduce(&mine, &hits, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  MPI_Finalize();
#ifdef REPAIRED
  return 0;
#else
  return hits;
#endif
}
