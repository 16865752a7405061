/* expect: warning ranks=2 code=not-portable only=check */
/* MPI_Buffer_flush waits until the buffered messages have been transmitted, which may need their receives (MPI 4.1, 3.6). */
#include <mpi.h>

int main(int argc, char **argv) {
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  int x = rank, y, size;
  void *address;
  MPI_Buffer_attach(MPI_BUFFER_AUTOMATIC, 0);
  MPI_Bsend(&x, 1, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD);
  MPI_Buffer_flush(); /* <- here */
  MPI_Recv(&y, 1, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  MPI_Buffer_detach(&address, &size);
  MPI_Finalize();
  return 0;
}
