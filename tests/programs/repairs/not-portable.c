/* expect: warning ranks=2 code=not-portable only=check fix="in the same order" */
/* The manager frees the team before it tells the worker to. */
#include <mpi.h>
int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm team;
  MPI_Comm_split(MPI_COMM_WORLD, 0, rank, &team);
  int stop = 1;
#ifndef REPAIRED
  if (rank == 0) MPI_Comm_free(&team);
#endif
  MPI_Bcast(&stop, 1, MPI_INT, 0, MPI_COMM_WORLD);
  if (team != MPI_COMM_NULL) MPI_Comm_free(&team);
  MPI_Finalize();
}
