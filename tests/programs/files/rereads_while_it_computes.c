/* expect: ok ranks=2 schedules=1 */
/* A loop that reads the same file again and again need not be waiting for it. */
#include <mpi.h>
#include <stdio.h>

int main(int argc, char **argv) {
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank == 0) fclose(fopen("settings", "w"));
  MPI_Barrier(MPI_COMM_WORLD);
  for (int step = 0; step < 300; ++step) fclose(fopen("settings", "r"));
  MPI_Finalize();
  return 0;
}
