/* expect: error ranks=2 code=collective-data-mismatch */
/* A rank that expects nothing is still compared with the root. */
#include <mpi.h>

int main(int argc, char **argv) {
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  int data[3] = {0};
  MPI_Bcast(data, rank == 0 ? 3 : 0, MPI_INT, 0, MPI_COMM_WORLD); /* <- here */
  MPI_Finalize();
  return 0;
}
