/* expect: deadlock ranks=2 code=wait-cycle avoiding="exception of type" */
/* An exception that has been handled, and is only kept, is not to blame. */
#include <mpi.h>
#include <stdexcept>
int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  std::exception_ptr kept;
  try {
    throw std::runtime_error("harmless");
  } catch (const std::exception &) {
    kept = std::current_exception();
  }
  int value;
  MPI_Recv(&value, 1, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE); /* <- here */
  MPI_Finalize();
}
