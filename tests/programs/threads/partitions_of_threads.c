/* expect: ok ranks=2 */
/* Threads may ask about the partitions of one request at once. */
#include <assert.h>
#include <mpi.h>

int main(int argc, char **argv) {
  int provided, rank, data[2];
  MPI_Request request;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank == 0) MPI_Psend_init(data, 2, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, MPI_INFO_NULL, &request);
  if (rank == 1) MPI_Precv_init(data, 2, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_INFO_NULL, &request);
  MPI_Start(&request);
#pragma omp parallel for num_threads(2)
  for (int part = 0; part < 2; part++) {
    if (rank == 0) {
      data[part] = 7 + part;
      MPI_Pready(part, request);
    } else {
      for (int arrived = 0; !arrived;) MPI_Parrived(request, part, &arrived);
      assert(data[part] == 7 + part);
    }
  }
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Request_free(&request);
  MPI_Finalize();
  return 0;
}
