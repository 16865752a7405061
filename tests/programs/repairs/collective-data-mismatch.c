/* expect: error ranks=2 code=collective-data-mismatch fix="the same count" */
/* Only the root knows the length of the text. */
#include <mpi.h>
#include <string.h>
int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  char text[32] = "";
  if (rank == 0) strcpy(text, "input.dat");
#ifdef REPAIRED
  MPI_Bcast(text, sizeof text, MPI_CHAR, 0, MPI_COMM_WORLD);
#else
  MPI_Bcast(text, strlen(text) + 1, MPI_CHAR, 0, MPI_COMM_WORLD); /* <- here */
#endif
  MPI_Finalize();
}
