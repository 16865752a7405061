/* expect: error ranks=2 code=ready-send-too-early only=check */
/* A partition may travel as soon as it is ready. */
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
  int x = 0, arrived = 0;
  MPI_Request reply = MPI_REQUEST_NULL;
  if (rank == 0) {
    MPI_Pready(0, request);
    MPI_Irecv(&x, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, &reply);
    MPI_Pready(1, request);
  } else {
    while (!arrived) MPI_Parrived(request, 0, &arrived);
    MPI_Rsend(&x, 1, MPI_INT, 0, 0, MPI_COMM_WORLD); /* <- here */
  }
  MPI_Wait(&reply, MPI_STATUS_IGNORE);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Request_free(&request);
  MPI_Finalize();
  return 0;
}
