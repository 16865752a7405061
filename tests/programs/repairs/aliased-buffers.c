/* expect: error ranks=3 code=aliased-buffers fix="pass MPI_IN_PLACE" */
/* Each rank gathers into the array that holds its own part. */
#include <mpi.h>
int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  double all[3] = {0};
  all[rank] = rank;
#ifdef REPAIRED
  MPI_Allgather(MPI_IN_PLACE, 1, MPI_DOUBLE, all, 1, MPI_DOUBLE, MPI_COMM_WORLD);
#else
  MPI_Allgather(&all[rank], 1, MPI_DOUBLE, all, 1, MPI_DOUBLE, MPI_COMM_WORLD); /* <- here */
#endif
  MPI_Finalize();
}
