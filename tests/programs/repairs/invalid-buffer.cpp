/* expect: error ranks=2 code=invalid-buffer fix="needs resize" */
/* The vector for the part is still empty. */
#include <mpi.h>
#include <vector>
int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  std::vector<int> whole(8, 1), part;
#ifdef REPAIRED
  part.resize(4);
#endif
  MPI_Scatter(whole.data(), 4, MPI_INT, part.data(), 4, MPI_INT, 0, MPI_COMM_WORLD); /* <- here */
  MPI_Finalize();
}
