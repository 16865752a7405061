/* expect: warning ranks=2 code=aliased-buffers */
/* No place at the root may be read twice (MPI 4.1, 6.6). */
#include <mpi.h>

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int all[3] = {0}, own[2], counts[2] = {2, 2}, offsets[2] = {0, 1};
  MPI_Scatterv(all, counts, offsets, MPI_INT, own, 2, MPI_INT, 0, MPI_COMM_WORLD); /* <- here */
  MPI_Finalize();
  return 0;
}
