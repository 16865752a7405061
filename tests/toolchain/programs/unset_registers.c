/* Prints variables that were never set, and that an optimiser keeps in registers. */
#include <mpi.h>
#include <stdio.h>

int main(int argc, char **argv) {
  long whole, sum;
  double real;
  MPI_Init(&argc, &argv);
  for (int i = 0; i < argc + 2; i++) {
    MPI_Barrier(MPI_COMM_WORLD);
    printf("%d %ld %a\n", i, whole, real);
    printf("%d %ld %a\n", i, whole, real);
    sum += i;
  }
  printf("%ld\n", sum);
  return MPI_Finalize();
}
