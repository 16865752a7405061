/* expect: warning ranks=1 code=bsend-buffer-too-small only=check */
/* Enough with the overhead of common libraries, but not with that of the standard ABI. */
#include <mpi.h>

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  char room[1000];
  MPI_Buffer_attach(room, sizeof room);
  for (int i = 0; i < 4; i++) MPI_Bsend(&i, 1, MPI_INT, 0, 0, MPI_COMM_WORLD); /* <- here */
  for (int i = 0, value; i < 4; i++) MPI_Recv(&value, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  MPI_Finalize();
  return 0;
}
