/* expect: error ranks=1 code=bsend-buffer-too-small only=check */
/* Each message has its own overhead. */
#include <mpi.h>

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  char room[2 * sizeof(int) + MPI_BSEND_OVERHEAD];
  MPI_Buffer_attach(room, sizeof room);
  for (int i = 0; i < 2; i++) MPI_Bsend(&i, 1, MPI_INT, 0, 0, MPI_COMM_WORLD); /* <- here */
  for (int i = 0, value; i < 2; i++) MPI_Recv(&value, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  MPI_Finalize();
  return 0;
}
