/* expect: ok ranks=3 only=check */
/* The name appears only once the contents are there. The loop counts, so it never repeats a state. */
#include <assert.h>
#include <mpi.h>
#include <stdio.h>
#include <unistd.h>

int main(int argc, char **argv) {
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank == 0) {
    FILE *file = fopen("draft", "w");
    fprintf(file, "42\n");
    fclose(file);
    rename("draft", "answer");
  } else {
    FILE *file;
    int answer = 0;
    for (int tries = 1; !(file = fopen("answer", "r")); ++tries) usleep(tries);
    assert(fscanf(file, "%d", &answer) == 1 && answer == 42);
    fclose(file);
  }
  MPI_Finalize();
  return 0;
}
