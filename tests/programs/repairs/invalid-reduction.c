/* expect: error ranks=2 code=invalid-reduction fix="the real type" */
/* The forces are summed as raw bytes. */
#include <mpi.h>
int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  double force[3] = {1, 2, 3}, total[3];
#ifdef REPAIRED
  MPI_Allreduce(force, total, 3, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
#else
  MPI_Allreduce(force, total, sizeof force, MPI_BYTE, MPI_SUM, MPI_COMM_WORLD); /* <- here */
#endif
  MPI_Finalize();
}
