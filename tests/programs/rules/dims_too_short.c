/* expect: error ranks=2 code=buffer-too-small only=check */
#include <mpi.h>

int main(int argc, char **argv) {
  int size;
  MPI_Init(&argc, &argv);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  int dims[2] = {0};
  MPI_Dims_create(size, 3, dims); /* <- here */
  MPI_Finalize();
  return 0;
}
