/* expect: deadlock ranks=2 code=collective-not-joined */
/* No partition need travel until all are ready. */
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
  int arrived = rank == 0;
  if (rank == 0) MPI_Pready(0, request);
  while (!arrived) MPI_Parrived(request, 0, &arrived); /* <- here */
  MPI_Barrier(MPI_COMM_WORLD);
  if (rank == 0) MPI_Pready(1, request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Request_free(&request);
  MPI_Finalize();
  return 0;
}
