/* A library that mpisim knows nothing about. */
#include <mpi.h>

int rank_of(MPI_Comm comm) {
  int rank = -1;
  if (comm != MPI_COMM_NULL) MPI_Comm_rank(comm, &rank);
  return rank;
}
