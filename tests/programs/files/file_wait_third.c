/* expect: ok ranks=3 */
/* Ranks 1 and 2 finish their exchange whatever rank 0 does, so the file that it sleeps for appears (MPI 4.1, 3.5). */
#include <mpi.h>
#include <stdio.h>
#include <unistd.h>

int main(int argc, char **argv) {
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  int x = 0;
  if (rank == 1) MPI_Send(&x, 1, MPI_INT, 2, 0, MPI_COMM_WORLD);
  if (rank == 2) {
    MPI_Recv(&x, 1, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    fclose(fopen("ready.flag", "w"));
  }
  while (rank == 0 && access("ready.flag", F_OK) != 0) sleep(1);
  if (rank == 0) remove("ready.flag");
  MPI_Finalize();
  return 0;
}
