/* expect: deadlock ranks=2 code=wait-cycle saying="communicator 2 from MPI_Comm_dup at line 10" */
/* The two copies come from one line. */
#include <mpi.h>
int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  int value;
  MPI_Comm copies[2];
  for (int i = 0; i < 2; i++) MPI_Comm_dup(MPI_COMM_WORLD, &copies[i]);
  if (rank == 0) MPI_Ssend(&rank, 1, MPI_INT, 1, 0, copies[0]);
  if (rank == 1) MPI_Recv(&value, 1, MPI_INT, 0, 0, copies[1], MPI_STATUS_IGNORE); /* <- here */
  MPI_Finalize();
}
