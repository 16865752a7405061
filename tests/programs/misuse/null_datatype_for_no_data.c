/* expect: warning ranks=1 code=invalid-handle */
/* Some libraries accept this, so the program goes on. */
#include <mpi.h>

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  MPI_Send(0, 0, MPI_DATATYPE_NULL, MPI_PROC_NULL, 0, MPI_COMM_WORLD); /* <- here */
  MPI_Finalize();
  return 0;
}
