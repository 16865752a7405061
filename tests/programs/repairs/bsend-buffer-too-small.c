/* expect: error ranks=3 code=bsend-buffer-too-small only=check fix="room for all messages" */
/* There is room for one message, and two are pending. */
#include <mpi.h>
int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
#ifdef REPAIRED
  static char room[2 * (sizeof(double) + MPI_BSEND_OVERHEAD)];
#else
  static char room[sizeof(double) + MPI_BSEND_OVERHEAD];
#endif
  double edge = rank;
  void *detached;
  int bytes;
  MPI_Buffer_attach(room, sizeof room);
  for (int step = 1; step < 3; step++) MPI_Bsend(&edge, 1, MPI_DOUBLE, (rank + step) % 3, 0, MPI_COMM_WORLD); /* <- here */
  for (int step = 1; step < 3; step++) MPI_Recv(&edge, 1, MPI_DOUBLE, (rank + step) % 3, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  MPI_Buffer_detach(&detached, &bytes);
  MPI_Finalize();
}
