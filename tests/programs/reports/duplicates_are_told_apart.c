/* expect: deadlock ranks=2 code=wait-cycle saying="communicator from MPI_Comm_dup at line 11" */
/* The two copies come from different lines. */
#include <mpi.h>
int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  int value;
  MPI_Comm halo, control;
  MPI_Comm_dup(MPI_COMM_WORLD, &halo);
  MPI_Comm_dup(MPI_COMM_WORLD, &control);
  if (rank == 0) MPI_Ssend(&rank, 1, MPI_INT, 1, 0, halo);
  if (rank == 1) MPI_Recv(&value, 1, MPI_INT, 0, 0, control, MPI_STATUS_IGNORE); /* <- here */
  MPI_Finalize();
}
