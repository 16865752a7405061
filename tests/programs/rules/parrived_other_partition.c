/* expect: error ranks=2 code=buffer-read-early only=check */
/* MPI_Parrived speaks for one partition only, and the others may not have arrived (MPI 4.1, 4.2.2). */
#include <assert.h>
#include <mpi.h>

int main(int argc, char **argv) {
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  int data[2] = {0, 0}, arrived = 0;
  MPI_Request request;
  if (rank == 0) MPI_Psend_init(data, 2, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, MPI_INFO_NULL, &request);
  if (rank == 1) MPI_Precv_init(data, 2, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_INFO_NULL, &request);
  MPI_Start(&request);
  for (int i = 0; rank == 0 && i < 2; i++) {
    data[i] = 7;
    MPI_Pready(i, request);
  }
  while (rank == 1 && !arrived) MPI_Parrived(request, 0, &arrived);
  assert(data[1] == 7); /* <- here */
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Request_free(&request);
  MPI_Finalize();
  return 0;
}
