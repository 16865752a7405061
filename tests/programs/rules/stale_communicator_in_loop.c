/* expect: error ranks=1 code=invalid-handle */
/* The same line makes the new communicator. */
#include <mpi.h>

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm comm, first = MPI_COMM_NULL;
  for (int i = 0; i < 2; i++) {
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    if (i == 0) first = comm;
    MPI_Barrier(first); /* <- here */
    MPI_Comm_free(&comm);
  }
  MPI_Finalize();
  return 0;
}
