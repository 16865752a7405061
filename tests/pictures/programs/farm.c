/* Rank 0 only hands out 42 tasks of 10 ms, so it needs at least one worker. */
#include <mpi.h>
#include <mpisim.h>

int main(int argc, char** argv) {
  int rank, size;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  for (int task = 0; task < 42; task++) {
    if (rank == 0) {
      MPI_Recv(NULL, 0, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    } else if (task % (size - 1) == rank - 1) {
      mpisim_compute_for(0.01);
      MPI_Send(NULL, 0, MPI_INT, 0, 0, MPI_COMM_WORLD);
    }
  }
  MPI_Finalize();
  return 0;
}
