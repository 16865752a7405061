/* expect: ok ranks=2 */
/* Partitioned requests pair up in the order in which they are made, however they are started. */
#include <assert.h>
#include <mpi.h>

int main(int argc, char **argv) {
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  int data[2] = {rank == 0 ? 10 : 0, rank == 0 ? 11 : 0};
  MPI_Request requests[2];
  for (int i = 0; i < 2; i++) {
    if (rank == 0) MPI_Psend_init(&data[i], 1, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, MPI_INFO_NULL, &requests[i]);
    if (rank == 1) MPI_Precv_init(&data[i], 1, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_INFO_NULL, &requests[i]);
  }
  for (int i = 0; i < 2; i++) MPI_Start(&requests[(i + rank) % 2]);
  for (int i = 1; rank == 0 && i >= 0; i--) MPI_Pready(0, requests[i]);
  MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
  assert(data[0] == 10 && data[1] == 11);
  for (int i = 0; i < 2; i++) MPI_Request_free(&requests[i]);
  MPI_Finalize();
  return 0;
}
