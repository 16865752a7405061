/* expect: ok ranks=2 */
/* MPI_Mrecv completes the synchronous send that MPI_Mprobe matched. */
#include <assert.h>
#include <mpi.h>

int main(int argc, char **argv) {
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  int x = rank;
  MPI_Message message;
  if (rank == 0) MPI_Ssend(&x, 1, MPI_INT, 1, 0, MPI_COMM_WORLD);
  if (rank == 1) MPI_Mprobe(0, 0, MPI_COMM_WORLD, &message, MPI_STATUS_IGNORE);
  if (rank == 1) MPI_Mrecv(&x, 1, MPI_INT, &message, MPI_STATUS_IGNORE);
  MPI_Barrier(MPI_COMM_WORLD);
  assert(x == 0);
  MPI_Finalize();
  return 0;
}
