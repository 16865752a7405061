/* expect: error ranks=1 code=buffer-too-small only=check */
/* MPI_Waitall writes one status for each request. */
#include <mpi.h>

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  MPI_Request requests[2] = {MPI_REQUEST_NULL, MPI_REQUEST_NULL};
  MPI_Status status, *statuses = &status;
  MPI_Waitall(2, requests, statuses); /* <- here */
  MPI_Finalize();
  return 0;
}
