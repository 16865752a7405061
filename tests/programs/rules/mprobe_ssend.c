/* expect: deadlock ranks=2 code=collective-not-joined */
/* A synchronous send matched by MPI_Mprobe completes only once MPI_Mrecv has started (MPI 4.1, 3.8.2). */
#include <mpi.h>

int main(int argc, char **argv) {
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  int x = 1;
  MPI_Message message;
  if (rank == 0) MPI_Ssend(&x, 1, MPI_INT, 1, 0, MPI_COMM_WORLD); /* <- here */
  if (rank == 1) MPI_Mprobe(0, 0, MPI_COMM_WORLD, &message, MPI_STATUS_IGNORE);
  MPI_Barrier(MPI_COMM_WORLD);
  if (rank == 1) MPI_Mrecv(&x, 1, MPI_INT, &message, MPI_STATUS_IGNORE);
  MPI_Finalize();
  return 0;
}
