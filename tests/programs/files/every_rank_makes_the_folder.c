/* expect: ok ranks=8 schedules=8 only=check */
/* All ranks try to make the folder and append to one log; no order of these makes the program fail. */
#include <assert.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

int main(int argc, char **argv) {
  int rank;
  char path[40];
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  mkdir("results", 0777);
  snprintf(path, sizeof path, "results/part%d.txt", rank);
  FILE *part = fopen(path, "w"), *log = fopen("results/log.txt", "a");
  assert(part && log);
  fprintf(part, "%d\n", rank);
  fprintf(log, "rank %d is done\n", rank);
  fclose(part);
  fclose(log);
  MPI_Finalize();
  return 0;
}
