/* expect: error ranks=2 code=message-never-received */
#include <mpi.h>

int main(int argc, char **argv) {
  static char room[MPI_BSEND_OVERHEAD + sizeof(int)];
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Buffer_attach(room, sizeof room);
  if (rank == 0) MPI_Bsend(&rank, 1, MPI_INT, 1, 0, MPI_COMM_WORLD); /* <- here */
  MPI_Finalize();
  return 0;
}
