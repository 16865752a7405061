/* expect: warning ranks=2 code=not-portable only=check */
/* MPI_Startall starts its requests in any order (MPI 4.1, 3.9). */
#include <assert.h>
#include <mpi.h>

int main(int argc, char **argv) {
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  int x[2] = {0, 1};
  MPI_Request requests[2];
  if (rank == 0) {
    for (int i = 0; i < 2; i++) MPI_Send_init(&x[i], 1, MPI_INT, 1, 0, MPI_COMM_WORLD, &requests[i]);
    MPI_Startall(2, requests);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    for (int i = 0; i < 2; i++) MPI_Request_free(&requests[i]);
  } else {
    for (int i = 0; i < 2; i++) MPI_Recv(&x[i], 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    assert(x[0] == 0); /* <- here */
  }
  MPI_Finalize();
  return 0;
}
