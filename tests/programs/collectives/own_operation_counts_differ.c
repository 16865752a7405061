/* expect: error ranks=12 code=collective-data-mismatch */
#include <mpi.h>

static void add(void* in, void* inout, int* length, MPI_Datatype* type) {
  for (int i = 0; i < *length; ++i) ((int*)inout)[i] += ((int*)in)[i];
}

int main(int argc, char** argv) {
  int rank, own[2] = {1, 2}, sums[2];
  MPI_Op op;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Op_create(add, 1, &op);
  MPI_Allreduce(own, sums, rank == 7 ? 2 : 1, MPI_INT, op, MPI_COMM_WORLD); /* <- here */
  MPI_Op_free(&op);
  MPI_Finalize();
  return 0;
}
