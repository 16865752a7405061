/* expect: ok ranks=2 */
/* The receiver divides the buffer in another way, and may change each partition once it has arrived. */
#include <assert.h>
#include <mpi.h>

int main(int argc, char **argv) {
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  int data[6] = {0};
  MPI_Request request;
  if (rank == 0) MPI_Psend_init(data, 3, 2, MPI_INT, 1, 0, MPI_COMM_WORLD, MPI_INFO_NULL, &request);
  if (rank == 1) MPI_Precv_init(data, 2, 3, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_INFO_NULL, &request);
  MPI_Start(&request);
  for (int i = 2; rank == 0 && i >= 0; i--) {
    data[2 * i] = 2 * i, data[2 * i + 1] = 2 * i + 1;
    MPI_Pready(i, request);
  }
  for (int i = 1; rank == 1 && i >= 0; i--) {
    for (int arrived = 0; !arrived;) MPI_Parrived(request, i, &arrived);
    for (int k = 0; k < 3; k++) data[3 * i + k] *= 10;
  }
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  for (int i = 0; rank == 1 && i < 6; i++) assert(data[i] == 10 * i);
  MPI_Request_free(&request);
  MPI_Finalize();
  return 0;
}
