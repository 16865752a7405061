/* expect: error ranks=3 code=invalid-handle fix="differs from MPI_COMM_NULL" */
/* The manager is in no team, and still meets it. */
#include <mpi.h>
int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm team;
  MPI_Comm_split(MPI_COMM_WORLD, rank == 0 ? MPI_UNDEFINED : 1, rank, &team);
#ifdef REPAIRED
  if (team != MPI_COMM_NULL)
#endif
  {
    MPI_Barrier(team); /* <- here */
    MPI_Comm_free(&team);
  }
  MPI_Finalize();
}
