/* expect: ok ranks=128 only=run */
/* An operation of the program costs a non-blocking reduction no more time than a blocking one. */
#include <assert.h>
#include <mpi.h>

enum { kCount = 4000 };

static void add(void *in, void *inout, int *length, MPI_Datatype *type) {
  (void)type;
  for (int i = 0; i < *length; i++) ((double *)inout)[i] += ((double *)in)[i];
}

int main(int argc, char **argv) {
  static double own[kCount], sum[kCount];
  int size;
  MPI_Op op;
  MPI_Request request;
  MPI_Init(&argc, &argv);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  MPI_Op_create(add, 1, &op);
  own[kCount - 1] = 1;

  const double start = MPI_Wtime();
  MPI_Allreduce(own, sum, kCount, MPI_DOUBLE, op, MPI_COMM_WORLD);
  MPI_Barrier(MPI_COMM_WORLD);
  const double middle = MPI_Wtime();
  sum[kCount - 1] = 0;
  MPI_Iallreduce(own, sum, kCount, MPI_DOUBLE, op, MPI_COMM_WORLD, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Barrier(MPI_COMM_WORLD);
  const double blocking = middle - start, nonblocking = MPI_Wtime() - middle;

  assert(sum[kCount - 1] == size);
  assert(nonblocking < 1.5 * blocking && nonblocking > blocking / 3);
  MPI_Op_free(&op);
  return MPI_Finalize();
}
