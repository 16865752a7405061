/* expect: crash ranks=2 code=assertion-failed only=check */
/* Rank 1 tidies up without knowing that rank 0 has opened the file. */
#include <assert.h>
#include <mpi.h>
#include <stdio.h>
#include <unistd.h>

int main(int argc, char **argv) {
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank == 0) fclose(fopen("scratch", "w"));
  MPI_Barrier(MPI_COMM_WORLD);
  if (rank == 0) assert(fopen("scratch", "r")); /* <- here */
  if (rank == 1) usleep(1000), remove("scratch");
  if (rank == 0) MPI_Ssend(&rank, 1, MPI_INT, 1, 0, MPI_COMM_WORLD);
  if (rank == 1) MPI_Recv(&argc, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  MPI_Finalize();
  return 0;
}
