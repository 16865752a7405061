/* expect: ok ranks=3 */
/* The root must wait for a rank that gives it data, whatever the others give. */
#include <assert.h>
#include <mpi.h>

int main(int argc, char **argv) {
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  int all[3] = {0}, counts[3] = {0, 1, 0}, offsets[3] = {0, 1, 2};
  int token = 0;
  MPI_Request request = MPI_REQUEST_NULL;
  if (rank == 1) MPI_Irecv(&token, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, &request);
  MPI_Gatherv(&rank, counts[rank], MPI_INT, all, counts, offsets, MPI_INT, 0, MPI_COMM_WORLD);
  if (rank == 0) MPI_Rsend(&token, 1, MPI_INT, 1, 0, MPI_COMM_WORLD);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  assert(rank != 0 || all[1] == 1);
  MPI_Finalize();
  return 0;
}
