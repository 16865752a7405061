/* expect: ok ranks=2 */
/* Short messages travel faster than long ones, but are matched in the order of sending. */
#include <assert.h>
#include <mpi.h>

int main(int argc, char **argv) {
  int rank, size, value = 0, flag = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  static int data[3][40000];
  const int counts[3] = {15000, 1, 40000};
  MPI_Request requests[3];
  for (int i = 0; rank == 0 && i < 3; i++) MPI_Isend(data[i], counts[i], MPI_INT, 1, i, MPI_COMM_WORLD, &requests[i]);
  if (rank == 0) MPI_Waitall(3, requests, MPI_STATUSES_IGNORE);
  for (int i = 0; rank == 1 && i < 3; i++) {
    MPI_Status status;
    MPI_Recv(data[i], 40000, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &status);
    assert(status.MPI_TAG == i);
  }
  MPI_Finalize();
  return 0;
}
