/* expect: warning ranks=4 code=handle-not-freed fix="Call MPI_Comm_free" */
/* Each step makes a new communicator for the row. */
#include <mpi.h>
int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  for (int step = 0; step < 3; step++) {
    MPI_Comm row;
    MPI_Comm_split(MPI_COMM_WORLD, rank / 2, rank, &row); /* <- here */
    MPI_Barrier(row);
#ifdef REPAIRED
    MPI_Comm_free(&row);
#endif
  }
  MPI_Finalize();
}
