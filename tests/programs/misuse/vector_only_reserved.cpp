/* expect: error ranks=1 code=buffer-too-small only=check */
// The memory exists, but the vector has no elements.
#include <mpi.h>

#include <vector>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  std::vector<int> values;
  values.reserve(4);
  MPI_Bcast(values.data(), 4, MPI_INT, 0, MPI_COMM_WORLD); /* <- here */
  MPI_Finalize();
}
