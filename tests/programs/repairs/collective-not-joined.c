/* expect: deadlock ranks=3 code=collective-not-joined fix="the same on every rank" */
/* Each rank leaves the loop when its own error is small. */
#include <mpi.h>
int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  double error = 1 + rank, worst = 3;
#ifdef REPAIRED
  while (worst > 0.5) {
#else
  while (error > 0.5) {
#endif
    error /= 2;
    MPI_Allreduce(&error, &worst, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD); /* <- here */
  }
  MPI_Finalize();
}
