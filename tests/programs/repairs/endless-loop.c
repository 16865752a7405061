/* expect: deadlock ranks=2 code=endless-loop fix="a step may be 0" */
/* A rank with no share of the work steps by zero. */
#include <mpi.h>
int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
#ifdef REPAIRED
  int stride = rank + 1;
#else
  int stride = rank;
#endif
  volatile int last = 0;
  for (int i = 0; i < 10; i += stride) last = i; /* <- here */
  MPI_Finalize();
}
