#include <mpi.h>
#include <stdio.h>

int rank_of(MPI_Comm comm);

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  if (rank_of(MPI_COMM_WORLD) == 1) printf("outside it is %d\n", rank_of(MPI_COMM_NULL));
  return MPI_Finalize();
}
