/* expect: warning ranks=2 code=depends-on-unset-memory only=check fix="an initialiser" */
/* The sum starts from whatever is there. */
#include <mpi.h>
#include <stdio.h>
int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank, size;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
#ifdef REPAIRED
  double sum = 0, total;
#else
  double sum, total;
#endif
  for (int i = rank; i < 10; i += size) sum += i;
  MPI_Allreduce(&sum, &total, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  printf("%g\n", total);
  MPI_Finalize();
}
