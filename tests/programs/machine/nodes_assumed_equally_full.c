/* expect: deadlock ranks=3 code=receive-never-matched only=check */
/* Each rank works out the node leaders from its own node's size, which is wrong once nodes hold 2 ranks and 1. */
#include <mpi.h>
int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank, size, local, per_node, sum = 0, one = 1;
  MPI_Comm node;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  MPI_Comm_rank(node, &local);
  MPI_Comm_size(node, &per_node);
  MPI_Reduce(&one, &sum, 1, MPI_INT, MPI_SUM, 0, node);
  if (local == 0) {
    int before = 0;
    if (rank >= per_node) MPI_Recv(&before, 1, MPI_INT, rank - per_node, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE); /* <- here */
    sum += before;
    if (rank + per_node < size) MPI_Send(&sum, 1, MPI_INT, rank + per_node, 0, MPI_COMM_WORLD);
  }
  MPI_Comm_free(&node);
  MPI_Finalize();
}
