/* expect: ok ranks=1 */
/* Detaching gives the memory back, and so does freeing its communicator. */
#include <mpi.h>

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  static char room[1000];
  void *address;
  int bytes;
  MPI_Comm comm;
  MPI_Buffer_attach(room, sizeof room);
  MPI_Buffer_detach(&address, &bytes);
  room[0] = 1;
  MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  MPI_Comm_attach_buffer(comm, room, sizeof room);
  MPI_Comm_free(&comm);
  room[0] = 2;
  MPI_Finalize();
  return 0;
}
