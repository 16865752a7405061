/* expect: ok ranks=2 */
/* A rank sees its own completed writes with no sync. */
#include <assert.h>
#include <fcntl.h>
#include <mpi.h>

int main(int argc, char **argv) {
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  int value = 42, seen = 0;
  MPI_Request request;
  MPI_File file;
  MPI_File_open(MPI_COMM_WORLD, "data", MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE, MPI_INFO_NULL, &file);
  MPI_File_iwrite_at(file, rank * sizeof value, &value, 1, MPI_INT, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_File_read_at(file, rank * sizeof value, &seen, 1, MPI_INT, MPI_STATUS_IGNORE);
  assert(seen == 42);
  MPI_File_close(&file);
  MPI_Finalize();
  return 0;
}
