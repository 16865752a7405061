/* expect: error ranks=2 code=collective-data-mismatch */
/* Rank 1 expects nothing from rank 0, which sends to it. */
#include <mpi.h>

int main(int argc, char** argv) {
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  int out[2] = {0}, in[2], ones[2] = {1, 1}, expected[2] = {rank == 0, 1}, displs[2] = {0, 1};
  MPI_Alltoallv(out, ones, displs, MPI_INT, in, expected, displs, MPI_INT, MPI_COMM_WORLD); /* <- here */
  MPI_Finalize();
  return 0;
}
