/* expect: error ranks=3 code=invalid-argument saying="dest=..., tag=0" */
/* Each rank makes the mistake with another number. */
#include <mpi.h>
int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank, size;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  MPI_Send(&rank, 1, MPI_INT, rank + size, 0, MPI_COMM_WORLD); /* <- here */
  MPI_Finalize();
}
