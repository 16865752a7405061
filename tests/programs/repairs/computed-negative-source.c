/* expect: warning ranks=3 code=computed-negative-source only=check fix="pass MPI_PROC_NULL" */
/* The top rank has no neighbour above it. */
#include <mpi.h>
int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
#ifdef REPAIRED
  int above = rank == 0 ? MPI_PROC_NULL : rank - 1;
#else
  int above = rank - 1;
#endif
  int flag;
  MPI_Iprobe(above, 0, MPI_COMM_WORLD, &flag, MPI_STATUS_IGNORE); /* <- here */
  MPI_Finalize();
}
