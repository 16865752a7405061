/* expect: error ranks=1 code=buffer-too-small only=check saying="has only 2" */
#include <mpi.h>

int main(int argc, char** argv) {
  MPI_Request requests[3] = {MPI_REQUEST_NULL, MPI_REQUEST_NULL, MPI_REQUEST_NULL};
  MPI_Status statuses[2];
  MPI_Init(&argc, &argv);
  MPI_Waitall(3, requests, statuses); /* <- here */
  return MPI_Finalize();
}
