/* expect: error ranks=2 code=buffer-released */
/* A message may stay in the buffer until it is detached. */
#include <mpi.h>
#include <stdlib.h>

int main(int argc, char **argv) {
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  void *room = malloc(1000);
  MPI_Buffer_attach(room, 1000); /* <- here */
  if (rank == 0) MPI_Bsend(&rank, 1, MPI_INT, 1, 0, MPI_COMM_WORLD);
  if (rank == 1) MPI_Recv(&rank, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  free(room);
  MPI_Finalize();
  return 0;
}
