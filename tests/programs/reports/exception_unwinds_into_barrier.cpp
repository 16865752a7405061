/* expect: deadlock ranks=2 code=collective-not-joined saying="still in flight" */
/* A destructor on the way to the handler enters a barrier. */
#include <mpi.h>
#include <stdexcept>
struct Phase {
  ~Phase() { MPI_Barrier(MPI_COMM_WORLD); }
};
int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  try {
    Phase phase;
    int value;
    if (rank == 1) throw std::runtime_error("negative density"); /* <- here */
    MPI_Sendrecv(&rank, 1, MPI_INT, 1 - rank, 0, &value, 1, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  } catch (const std::exception &) {
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
  MPI_Finalize();
}
