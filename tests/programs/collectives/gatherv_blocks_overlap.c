/* expect: error ranks=2 code=aliased-buffers */
/* The displacements count ranks, not elements. */
#include <mpi.h>

int main(int argc, char** argv) {
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  int own[2] = {rank, rank}, all[4], counts[2] = {2, 2}, displs[2] = {0, 1};
  MPI_Gatherv(own, 2, MPI_INT, all, counts, displs, MPI_INT, 0, MPI_COMM_WORLD); /* <- here */
  MPI_Finalize();
  return 0;
}
