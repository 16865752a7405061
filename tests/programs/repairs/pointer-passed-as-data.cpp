/* expect: error ranks=2 code=pointer-passed-as-data only=check fix="data()" */
/* The address of the vector is sent, and not that of its elements. */
#include <mpi.h>
#include <vector>
int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  std::vector<double> weights(3, 1.0);
#ifdef REPAIRED
  MPI_Bcast(weights.data(), 3, MPI_DOUBLE, 0, MPI_COMM_WORLD);
#else
  MPI_Bcast(&weights, 3, MPI_DOUBLE, 0, MPI_COMM_WORLD); /* <- here */
#endif
  MPI_Finalize();
}
