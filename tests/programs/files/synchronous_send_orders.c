/* expect: ok ranks=2 schedules=1 only=check */
/* A synchronous send shows that the receiver has got past making the file. */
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
  if (rank == 0) MPI_Ssend(&rank, 1, MPI_INT, 1, 0, MPI_COMM_WORLD);
  if (rank == 0) assert(access("made", F_OK) == 0);
  MPI_Finalize();
  return 0;
}
