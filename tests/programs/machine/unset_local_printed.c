/* expect: warning ranks=2 code=depends-on-unset-memory only=check */
/* The sum starts from whatever the stack held. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static long sum_up_to(int last) { /* <- here */
  long terms[3000], sum;
  for (int i = 1; i <= last; i++) sum += terms[i] = i;
  return sum;
}

int main(int argc, char **argv) {
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  char *label = malloc(32);
  strcpy(label, "sum");
  printf("%s %ld\n", label, sum_up_to(rank + 3));
  free(label);
  MPI_Finalize();
  return 0;
}
