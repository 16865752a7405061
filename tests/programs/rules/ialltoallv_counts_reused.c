/* expect: error ranks=2 code=buffer-modified only=check */
/* The arrays of counts and displacements belong to MPI until the request completes (MPI 4.1, 6.12). */
#include <mpi.h>

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int out[2] = {0}, in[2], counts[2] = {1, 1}, offsets[2] = {0, 1};
  MPI_Request request;
  MPI_Ialltoallv(out, counts, offsets, MPI_INT, in, counts, offsets, MPI_INT, MPI_COMM_WORLD, &request);
  counts[0] = 0; /* <- here */
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Finalize();
  return 0;
}
