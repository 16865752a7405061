/* expect: error ranks=2 code=collective-mismatch saying="std::out_of_range" */
/* The handler meets the others in another collective. */
#include <mpi.h>
#include <stdexcept>
#include <vector>
int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  const std::vector<int> weights(1, 7);
  try {
    int weight = weights.at(rank), sum; /* <- here */
    MPI_Allreduce(&weight, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  } catch (const std::exception &) {
    MPI_Barrier(MPI_COMM_WORLD);
  }
  MPI_Finalize();
}
