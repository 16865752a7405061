/* expect: warning ranks=2 code=handle-not-freed saying="25 datatypes" */
/* One datatype is lost in each step. */
#include <mpi.h>
int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  for (int step = 0; step < 25; step++) {
    MPI_Datatype row;
    MPI_Type_contiguous(4, MPI_INT, &row); /* <- here */
  }
  MPI_Finalize();
}
