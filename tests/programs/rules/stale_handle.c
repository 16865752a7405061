/* expect: error ranks=1 code=invalid-handle */
/* A handle is invalid once its object has been freed (MPI 4.1, 2.5.1). */
#include <mpi.h>

int main(int argc, char **argv) {
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm first, copy, second;
  MPI_Comm_dup(MPI_COMM_WORLD, &first);
  copy = first;
  MPI_Comm_free(&first);
  MPI_Comm_dup(MPI_COMM_WORLD, &second);
  MPI_Barrier(copy); /* <- here */
  MPI_Comm_free(&second);
  MPI_Finalize();
  return 0;
}
