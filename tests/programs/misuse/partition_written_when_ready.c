/* expect: error ranks=2 code=buffer-modified only=check */
/* A partition may be sent as soon as it is marked. */
#include <mpi.h>

int main(int argc, char **argv) {
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  int data[2] = {0, 0}, arrived = 0;
  MPI_Request request;
  if (rank == 0) MPI_Psend_init(data, 2, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, MPI_INFO_NULL, &request);
  if (rank == 1) MPI_Precv_init(data, 2, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_INFO_NULL, &request);
  for (int round = 0; round < 2; round++) {
    MPI_Start(&request);
    for (int i = 0; rank == 0 && i < 2; i++) {
      data[0] = data[1] = 7; /* <- here */
      MPI_Pready(i, request);
    }
    for (int i = 0; rank == 1 && i < 2; i++) {
      for (arrived = 0; !arrived;) MPI_Parrived(request, i, &arrived);
      if (data[i] != 7) return 1;
    }
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    data[0] = data[1] = 0;
  }
  MPI_Request_free(&request);
  MPI_Finalize();
  return 0;
}
