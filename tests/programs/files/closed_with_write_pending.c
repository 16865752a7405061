/* expect: error ranks=1 code=file-misuse */
/* Requests must be completed before their file is closed (MPI 4.1, 14.2.2). */
#include <fcntl.h>
#include <mpi.h>

int main(int argc, char **argv) {
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  int value = 42;
  MPI_Request request;
  MPI_File file;
  MPI_File_open(MPI_COMM_WORLD, "data", MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE, MPI_INFO_NULL, &file);
  MPI_File_iwrite_at(file, rank * sizeof value, &value, 1, MPI_INT, &request);
  MPI_File_close(&file); /* <- here */
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Finalize();
  return 0;
}
