/* expect: error ranks=1 code=wrong-buffer-type only=check */
// The vector is reached through a reference.
#include <mpi.h>

#include <vector>

static void share(std::vector<double>& values) {
  MPI_Bcast(&values[1], 3, MPI_FLOAT, 0, MPI_COMM_WORLD); /* <- here */
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  std::vector<double> values(4);
  share(values);
  MPI_Finalize();
}
