/* expect: error ranks=1 code=buffer-released */
/* The buffer is freed before it is detached. */
#include <mpi.h>
#include <stdlib.h>

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int size = sizeof(int) + MPI_BSEND_OVERHEAD, value = 1;
  void *room = malloc(size);
  MPI_Buffer_attach(room, size); /* <- here */
  free(room);
  MPI_Bsend(&value, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
  MPI_Recv(&value, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  MPI_Finalize();
  return 0;
}
