/* expect: error ranks=1 code=aliased-buffers */
#include <mpi.h>

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int data[4] = {1, 2}, position = 0;
  MPI_Pack(data, 2, MPI_INT, data, sizeof data, &position, MPI_COMM_WORLD); /* <- here */
  MPI_Finalize();
  return 0;
}
