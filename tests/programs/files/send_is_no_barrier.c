/* expect: crash ranks=2 code=assertion-failed only=check */
/* A standard send may be buffered, so its return does not show that the receiver has made the file. */
#include <assert.h>
#include <mpi.h>
#include <stdio.h>
#include <unistd.h>

int main(int argc, char **argv) {
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank == 1) fclose(fopen("made", "w"));
  if (rank == 1) MPI_Recv(&argc, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  if (rank == 0) MPI_Send(&rank, 1, MPI_INT, 1, 0, MPI_COMM_WORLD);
  if (rank == 0) assert(access("made", F_OK) == 0); /* <- here */
  MPI_Finalize();
  return 0;
}
