/* expect: ok ranks=5 */
/* Last digits may differ with the order, in predefined operations and in the program's own. */
#include <assert.h>
#include <math.h>
#include <mpi.h>
#include <stdio.h>

static void add(void *in, void *inout, int *length, MPI_Datatype *type) {
  (void)type;
  for (int i = 0; i < *length; i++) ((double *)inout)[i] += ((double *)in)[i];
}

int main(int argc, char **argv) {
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Op op;
  double term = 1.0 / (rank + 3), sum, own, prefix;
  MPI_Op_create(add, 1, &op);
  MPI_Allreduce(&term, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  MPI_Allreduce(&term, &own, 1, MPI_DOUBLE, op, MPI_COMM_WORLD);
  MPI_Scan(&term, &prefix, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  printf("%.17g %.17g %.17g\n", sum, own, prefix);
  assert(fabs(sum - 153.0 / 140) < 1e-12 && fabs(own - sum) < 1e-12);
  MPI_Op_free(&op);
  MPI_Finalize();
  return 0;
}
