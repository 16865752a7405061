/* expect: ok ranks=2 */
/* A reply that is sent after the receive has completed shows that the room is free again. */
#include <mpi.h>

int main(int argc, char **argv) {
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  static int data[1000];
  static char room[sizeof data + MPI_BSEND_OVERHEAD];
  void *address;
  int bytes;
  MPI_Buffer_attach(room, sizeof room);
  for (int round = 0; round < 2; round++) {
    if (rank == 0) MPI_Bsend(data, 1000, MPI_INT, 1, 0, MPI_COMM_WORLD);
    if (rank == 1) MPI_Recv(data, 1000, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (rank == 1) MPI_Send(NULL, 0, MPI_INT, 0, 9, MPI_COMM_WORLD);
    if (rank == 0) MPI_Recv(NULL, 0, MPI_INT, 1, 9, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }
  MPI_Buffer_detach(&address, &bytes);
  MPI_Finalize();
  return 0;
}
