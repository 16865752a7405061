/* expect: error ranks=1 code=buffer-modified only=check */
/* An attached buffer belongs to MPI until it is detached. */
#include <mpi.h>

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  static char room[1000];
  void *address;
  int bytes;
  MPI_Buffer_attach(room, sizeof room);
  room[0] = 1; /* <- here */
  MPI_Buffer_detach(&address, &bytes);
  MPI_Finalize();
  return 0;
}
