/* expect: warning ranks=1 code=depends-on-unset-memory only=check */
/* The only result is a file. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  long *sum = malloc(sizeof *sum); /* <- here */
  *sum += 5;
  FILE *file = fopen("sum.bin", "wb");
  fwrite(sum, sizeof *sum, 1, file);
  fclose(file);
  free(sum);
  MPI_Finalize();
  return 0;
}
