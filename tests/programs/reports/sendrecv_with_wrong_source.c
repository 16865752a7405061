/* expect: deadlock ranks=3 code=wait-cycle fix="Make the partners agree" avoiding="use MPI_Sendrecv" */
/* Each rank sends to the right, and listens to the right. */
#include <mpi.h>
int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank, size;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  int value, right = (rank + 1) % size;
#ifdef REPAIRED
  int source = (rank + size - 1) % size;
#else
  int source = right;
#endif
  MPI_Sendrecv(&rank, 1, MPI_INT, right, 0, &value, 1, MPI_INT, source, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE); /* <- here */
  MPI_Finalize();
}
