/* expect: warning ranks=3 code=operation-depends-on-order only=check fix="Pass 0 as commute" */
/* Composing linear maps is declared commutative. */
#include <mpi.h>
static void compose(void *in, void *inout, int *length, MPI_Datatype *type) {
  int *f = in, *g = inout;
  for (int i = 0; i < *length; i++, f += 2, g += 2) {
    g[1] += g[0] * f[1];
    g[0] *= f[0];
  }
}
int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  int map[2] = {rank + 2, 1}, whole[2];
  MPI_Op op;
#ifdef REPAIRED
  MPI_Op_create(compose, 0, &op);
#else
  MPI_Op_create(compose, 1, &op);
#endif
  MPI_Allreduce(map, whole, 1, MPI_2INT, op, MPI_COMM_WORLD); /* <- here */
  MPI_Op_free(&op);
  MPI_Finalize();
}
