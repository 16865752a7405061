/* expect: warning ranks=3 code=computed-negative-source only=check */
/* Rank 0's left neighbour is (0 - 1) % size, or -1, which is no rank: MPICH takes it as MPI_PROC_NULL and ends too soon. */
#include <mpi.h>
#include <stdio.h>
int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank, size, idle = 1;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  int left = (rank - 1) % size, right = (rank + 1) % size;
  if (rank == 0) MPI_Send(&idle, 1, MPI_INT, right, 0, MPI_COMM_WORLD);
  MPI_Recv(&idle, 1, MPI_INT, left, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE); /* <- here */
  if (rank == 0) {
    printf("%d of %d ranks are idle\n", idle, size);
  } else {
    idle++;
    MPI_Send(&idle, 1, MPI_INT, right, 0, MPI_COMM_WORLD);
  }
  MPI_Finalize();
}
