/* expect: error ranks=1 code=buffer-too-small only=check */
/* The count fits the array, but not from the second element on. */
#include <mpi.h>

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int values[4] = {0};
  MPI_Bcast(values + 1, 4, MPI_INT, 0, MPI_COMM_WORLD); /* <- here */
  MPI_Finalize();
  return 0;
}
