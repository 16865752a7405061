/* Splits the world, reversing the order, and duplicates the parts. Usage: communicators ROUNDS */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
  int rank, size;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  const int rounds = atoi(argv[1]);
  long result = 0;
  for (int round = 0; round < rounds; round++) {
    MPI_Comm part, copy;
    int place;
    MPI_Comm_split(MPI_COMM_WORLD, rank % (2 + round % 5), -rank, &part);
    MPI_Comm_dup(part, &copy);
    MPI_Comm_rank(copy, &place);
    result += place;
    MPI_Comm_free(&copy);
    MPI_Comm_free(&part);
  }
  if (rank == 0) printf("result %ld time %.6g\n", result, MPI_Wtime());
  MPI_Finalize();
  return 0;
}
