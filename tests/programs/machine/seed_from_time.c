/* expect: error ranks=2 code=collective-mismatch only=check */
/* Each rank seeds from time(NULL) and assumes that all draw the same root, which fails whenever they start across a second's boundary. */
#include <mpi.h>
#include <stdlib.h>
#include <time.h>
int main(int argc, char **argv) {
  int size, value = 7;
  MPI_Init(&argc, &argv);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  srand(time(NULL));
  MPI_Bcast(&value, 1, MPI_INT, rand() % size, MPI_COMM_WORLD); /* <- here */
  MPI_Finalize();
  return 0;
}
