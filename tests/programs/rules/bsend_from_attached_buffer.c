/* expect: error ranks=2 code=aliased-buffers */
/* The attached buffer is room for copies, and not the place of the data. */
#include <mpi.h>

int main(int argc, char **argv) {
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  static int data[1000];
  void *address;
  int bytes;
  if (rank == 0) {
    MPI_Buffer_attach(data, sizeof data);
    MPI_Bsend(data, 10, MPI_INT, 1, 0, MPI_COMM_WORLD); /* <- here */
    MPI_Buffer_detach(&address, &bytes);
  } else {
    MPI_Recv(data, 10, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }
  MPI_Finalize();
  return 0;
}
