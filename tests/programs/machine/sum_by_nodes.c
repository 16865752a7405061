/* expect: ok ranks=5 */
/* Leaders from MPI_Comm_split are right on every layout, and the launcher's variables agree with MPI. */
#include <assert.h>
#include <mpi.h>
#include <stdlib.h>

int main(int argc, char **argv) {
  int rank, size;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  MPI_Comm node, leaders;
  int local, here, one = 1, sum;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  MPI_Comm_rank(node, &local);
  MPI_Comm_size(node, &here);
  assert(atoi(getenv("MPI_LOCALRANKID")) == local && atoi(getenv("OMPI_COMM_WORLD_LOCAL_SIZE")) == here);
  MPI_Comm_split(MPI_COMM_WORLD, local == 0 ? 0 : MPI_UNDEFINED, rank, &leaders);
  MPI_Reduce(&one, &sum, 1, MPI_INT, MPI_SUM, 0, node);
  if (local == 0) MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, MPI_SUM, leaders);
  MPI_Bcast(&sum, 1, MPI_INT, 0, node);
  assert(sum == size);
  if (local == 0) MPI_Comm_free(&leaders);
  MPI_Comm_free(&node);
  MPI_Finalize();
  return 0;
}
