/* expect: error ranks=2 code=bsend-buffer-too-small only=check */
/* A buffered message may hold its room until it has been transmitted, and a posted receive does not show that (MPI 4.1, 3.6.1). */
#include <mpi.h>
#include <stdlib.h>

int main(int argc, char **argv) {
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  static int data[100000];
  static char room[sizeof data + MPI_BSEND_OVERHEAD];
  MPI_Request request;
  if (rank == 0) {
    void *address;
    int size;
    MPI_Buffer_attach(room, sizeof room);
    MPI_Bsend(data, 100000, MPI_INT, 1, 0, MPI_COMM_WORLD);
    MPI_Recv(NULL, 0, MPI_INT, 1, 9, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Bsend(data, 100000, MPI_INT, 1, 1, MPI_COMM_WORLD); /* <- here */
    MPI_Buffer_detach(&address, &size);
  } else {
    MPI_Irecv(data, 100000, MPI_INT, 0, 0, MPI_COMM_WORLD, &request);
    MPI_Send(NULL, 0, MPI_INT, 0, 9, MPI_COMM_WORLD);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Recv(data, 100000, MPI_INT, 0, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }
  MPI_Finalize();
  return 0;
}
