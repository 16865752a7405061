/* expect: ok ranks=3 */
/* A rank that passes MPI_PROC_NULL has no data, so its datatype need not suit the operation. */
#include <assert.h>
#include <mpi.h>

int main(int argc, char** argv) {
  int rank, sum = 0;
  MPI_Comm half, both;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_split(MPI_COMM_WORLD, rank == 2, 0, &half);
  MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, rank == 2 ? 0 : 2, 0, &both);
  if (rank == 0) MPI_Reduce(NULL, &sum, 1, MPI_INT, MPI_SUM, MPI_ROOT, both);
  if (rank == 1) MPI_Reduce(NULL, NULL, 0, MPI_BYTE, MPI_SUM, MPI_PROC_NULL, both);
  if (rank == 2) MPI_Reduce(&rank, NULL, 1, MPI_INT, MPI_SUM, 0, both);
  assert(sum == (rank == 0 ? 2 : 0));
  MPI_Comm_free(&both);
  MPI_Comm_free(&half);
  return MPI_Finalize();
}
