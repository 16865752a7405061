/* expect: crash ranks=3 code=assertion-failed only=check */
/* Rank 0 makes the output folder, and nothing keeps the others from opening their files in it first. */
#include <assert.h>
#include <mpi.h>
#include <stdio.h>
#include <sys/stat.h>
int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank;
  char path[40];
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank == 0) mkdir("results", 0777);
  snprintf(path, sizeof path, "results/part%d.txt", rank);
  FILE *file = fopen(path, "w");
  assert(file); /* <- here */
  fclose(file);
  MPI_Finalize();
}
