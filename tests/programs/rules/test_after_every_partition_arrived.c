/* expect: ok ranks=2 */
/* A rank that has been shown every partition finds the request complete, with data or without. */
#include <assert.h>
#include <mpi.h>

int main(int argc, char **argv) {
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  for (int count = 0; count < 2; count++) {
    int data[2] = {rank, rank}, flag;
    MPI_Request request;
    if (rank == 0) MPI_Psend_init(data, 2, count, MPI_INT, 1, 0, MPI_COMM_WORLD, MPI_INFO_NULL, &request);
    if (rank == 1) MPI_Precv_init(data, 2, count, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_INFO_NULL, &request);
    MPI_Start(&request);
    if (rank == 0) {
      MPI_Pready(1, request);
      MPI_Pready(0, request);
      MPI_Wait(&request, MPI_STATUS_IGNORE);
    } else {
      for (int partition = 0; partition < 2; partition++) {
        for (flag = 0; !flag;) MPI_Parrived(request, partition, &flag);
      }
      MPI_Test(&request, &flag, MPI_STATUS_IGNORE);
      assert(flag);
      assert(count == 0 || (data[0] == 0 && data[1] == 0));
    }
    MPI_Request_free(&request);
  }
  MPI_Finalize();
  return 0;
}
