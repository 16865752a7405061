/* expect: crash ranks=2 code=assertion-failed only=check */
/* A file exists before it has its contents. */
#include <assert.h>
#include <mpi.h>
#include <stdio.h>
#include <unistd.h>

int main(int argc, char **argv) {
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank == 0) {
    FILE *file = fopen("answer", "w");
    fprintf(file, "42\n");
    fclose(file);
  } else {
    FILE *file;
    int answer = 0;
    for (int tries = 1; !(file = fopen("answer", "r")); ++tries) usleep(tries);
    assert(fscanf(file, "%d", &answer) == 1 && answer == 42); /* <- here */
    fclose(file);
  }
  MPI_Finalize();
  return 0;
}
