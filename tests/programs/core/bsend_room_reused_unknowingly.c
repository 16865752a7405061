/* expect: error ranks=2 code=bsend-buffer-too-small only=check */
/* The receiver happens to keep up, but the sender cannot know that. */
#include <mpi.h>

int main(int argc, char **argv) {
  int rank, value = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  static char room[sizeof value + MPI_BSEND_OVERHEAD];
  if (rank == 1) MPI_Buffer_attach(room, sizeof room);
  for (int i = 0; i < 3; i++) {
    if (rank == 1) MPI_Bsend(&value, 1, MPI_INT, 0, 0, MPI_COMM_WORLD); /* <- here */
    if (rank == 0) MPI_Recv(&value, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }
  void *detached;
  if (rank == 1) MPI_Buffer_detach(&detached, &value);
  MPI_Finalize();
  return 0;
}
