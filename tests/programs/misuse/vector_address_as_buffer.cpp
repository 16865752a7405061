/* expect: error ranks=1 code=pointer-passed-as-data only=check */
/* The vector itself is passed, not its elements. */
#include <mpi.h>
#include <vector>

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  std::vector<int> values(4);
  MPI_Bcast(&values, 4, MPI_INT, 0, MPI_COMM_WORLD); /* <- here */
  MPI_Finalize();
  return 0;
}
