/* expect: error ranks=1 code=invalid-handle only=check */
/* A copy of a completed request does not stand for the next one. */
#include <mpi.h>

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  MPI_Request first, second, copy;
  MPI_Ibarrier(MPI_COMM_WORLD, &first);
  copy = first;
  MPI_Wait(&first, MPI_STATUS_IGNORE);
  MPI_Ibarrier(MPI_COMM_WORLD, &second);
  MPI_Wait(&copy, MPI_STATUS_IGNORE); /* <- here */
  MPI_Finalize();
  return 0;
}
