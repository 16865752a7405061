/* expect: warning ranks=4 code=operation-depends-on-order only=check */
/* A mean of means depends on the grouping, even if the order is kept. */
#include <mpi.h>

static void mean(void *in, void *inout, int *length, MPI_Datatype *type) {
  (void)type;
  for (int i = 0; i < *length; i++) ((double *)inout)[i] = (((double *)in)[i] + ((double *)inout)[i]) / 2;
}

int main(int argc, char **argv) {
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Op op;
  MPI_Request request;
  double value = rank, result;
  MPI_Op_create(mean, 0, &op);
  MPI_Iallreduce(&value, &result, 1, MPI_DOUBLE, op, MPI_COMM_WORLD, &request); /* <- here */
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Op_free(&op);
  MPI_Finalize();
  return 0;
}
