/* expect: crash ranks=3 code=assertion-failed only=check */
/* The lines of a log come in any order. */
#include <assert.h>
#include <mpi.h>
#include <stdio.h>

int main(int argc, char **argv) {
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  FILE *log = fopen("ordered.txt", "a");
  fprintf(log, "%d\n", rank);
  fclose(log);
  MPI_Barrier(MPI_COMM_WORLD);
  if (rank == 0) {
    int first, second;
    log = fopen("ordered.txt", "r");
    assert(fscanf(log, "%d %d", &first, &second) == 2);
    assert(first < second); /* <- here */
    fclose(log);
  }
  MPI_Finalize();
  return 0;
}
