/* expect: warning ranks=130 code=shared-window-across-nodes only=run fix="MPI_Comm_split_type" */
/* A table is shared among the even ranks, wherever they are. */
#include <mpi.h>
int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm team;
#ifdef REPAIRED
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, rank, MPI_INFO_NULL, &team);
#else
  MPI_Comm_split(MPI_COMM_WORLD, rank % 2, rank, &team);
#endif
  double *table;
  MPI_Win window;
  MPI_Win_allocate_shared(rank < 2 ? 64 : 0, sizeof(double), MPI_INFO_NULL, team, &table, &window); /* <- here */
  MPI_Win_free(&window);
  MPI_Comm_free(&team);
  MPI_Finalize();
}
