/* expect: deadlock ranks=2 code=endless-exchange fix="the condition that should end" */
/* The new values are never copied back, so the change stays the same. */
#include <mpi.h>
int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  double old = 1, change = 1;
  while (change > 1e-3) {
    double next = old / 2, mine = old - next;
    MPI_Allreduce(&mine, &change, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD); /* <- here */
#ifdef REPAIRED
    old = next;
#endif
  }
  MPI_Finalize();
}
