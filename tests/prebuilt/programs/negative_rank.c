/* expect: error ranks=1 code=invalid-argument */
/* -3 is MPI_PROC_NULL in the standard interface only. */
#include <mpi.h>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Send(&argc, 1, MPI_INT, -3, 0, MPI_COMM_WORLD); /* <- here */
  return MPI_Finalize();
}
