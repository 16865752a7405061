/* expect: crash ranks=2 code=assertion-failed only=check */
/* That one partition has arrived says nothing of the others (MPI 4.1, 4.2.2). */
#include <assert.h>
#include <mpi.h>

int main(int argc, char **argv) {
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  int data[2] = {0};
  MPI_Request request;
  if (rank == 0) MPI_Psend_init(data, 2, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, MPI_INFO_NULL, &request);
  if (rank == 1) MPI_Precv_init(data, 2, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_INFO_NULL, &request);
  MPI_Start(&request);
  if (rank == 0) MPI_Pready_range(0, 1, request);
  if (rank == 1) {
    int arrived = 0;
    while (!arrived) MPI_Parrived(request, 0, &arrived);
    MPI_Parrived(request, 1, &arrived);
    assert(arrived); /* <- here */
  }
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Request_free(&request);
  MPI_Finalize();
  return 0;
}
