/* expect: deadlock ranks=1 code=endless-poll only=check */
/* New handles leave no trace, so the state of this loop repeats. */
#include <mpi.h>

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  for (int flag = 0; !flag;) {
    MPI_Datatype pair;
    MPI_Type_contiguous(2, MPI_INT, &pair);
    MPI_Type_free(&pair);
    MPI_Iprobe(0, 0, MPI_COMM_WORLD, &flag, MPI_STATUS_IGNORE); /* <- here */
  }
  MPI_Finalize();
  return 0;
}
