/* expect: error ranks=2 code=buffer-too-small only=check */
/* Displacements count elements, so the second block lies far past the array. */
#include <mpi.h>

int main(int argc, char** argv) {
  int own[2] = {0}, all[4], counts[2] = {2, 2}, displs[2] = {0, 2 * sizeof(int)};
  MPI_Init(&argc, &argv);
  MPI_Gatherv(own, 2, MPI_INT, all, counts, displs, MPI_INT, 0, MPI_COMM_WORLD); /* <- here */
  MPI_Finalize();
  return 0;
}
