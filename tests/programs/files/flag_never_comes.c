/* expect: deadlock ranks=2 code=endless-poll only=check */
/* Rank 1 would make the file only after a barrier that rank 0 does not reach. */
#include <mpi.h>
#include <stdio.h>
#include <unistd.h>

int main(int argc, char **argv) {
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  while (rank == 0 && access("flag", F_OK) != 0) sleep(1); /* <- here */
  MPI_Barrier(MPI_COMM_WORLD);
  if (rank == 1) fclose(fopen("flag", "w"));
  MPI_Finalize();
  return 0;
}
