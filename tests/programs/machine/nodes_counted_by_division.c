/* expect: crash ranks=3 code=assertion-failed only=check */
/* A wrong result on uneven nodes is a fault, and no refusal of the layout. */
#include <assert.h>
#include <mpi.h>

int main(int argc, char **argv) {
  int rank, size;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  MPI_Comm node;
  int local, here, one = 1, sum, total;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  MPI_Comm_rank(node, &local);
  MPI_Comm_size(node, &here);
  MPI_Allreduce(&one, &sum, 1, MPI_INT, MPI_SUM, node);
  if (rank % here != 0) sum = 0;
  MPI_Allreduce(&sum, &total, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  assert(total == size); /* <- here */
  MPI_Comm_free(&node);
  MPI_Finalize();
  return 0;
}
