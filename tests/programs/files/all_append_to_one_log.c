/* expect: ok ranks=12 schedules=1 */
/* Nobody reads the log, so the order of its lines makes no schedules. */
#include <mpi.h>
#include <stdio.h>

int main(int argc, char **argv) {
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  for (int round = 0; round < 3; ++round) {
    FILE *log = fopen("log.txt", "a");
    fprintf(log, "rank %d, round %d\n", rank, round);
    fclose(log);
  }
  MPI_Finalize();
  return 0;
}
