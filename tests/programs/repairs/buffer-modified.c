/* expect: error ranks=2 code=buffer-modified fix="or give each pending call its own" */
/* The residual is reset while its reduction is under way. */
#include <mpi.h>
int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  double residual = 1, total;
  MPI_Request request;
  MPI_Iallreduce(&residual, &total, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD, &request); /* <- here */
#ifdef REPAIRED
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  residual = 0;
#else
  residual = 0;
  MPI_Wait(&request, MPI_STATUS_IGNORE);
#endif
  MPI_Finalize();
}
