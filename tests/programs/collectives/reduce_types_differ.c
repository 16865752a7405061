/* expect: error ranks=3 code=collective-data-mismatch */
/* One rank reduces an int, where the others reduce a float of the same size. */
#include <mpi.h>

int main(int argc, char** argv) {
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  float share = 1, total;
  int whole = 1;
  if (rank == 2) {
    MPI_Reduce(&whole, 0, 1, MPI_INT, MPI_SUM, 0, MPI_COMM_WORLD); /* <- here */
  } else {
    MPI_Reduce(&share, &total, 1, MPI_FLOAT, MPI_SUM, 0, MPI_COMM_WORLD); /* <- here */
  }
  MPI_Finalize();
  return 0;
}
