/* expect: error ranks=2 code=file-conflict only=check */
/* Neither a collective write nor MPI_File_sync need wait for the other ranks (MPI 4.1, 14.6.1 and 14.6.4). */
#include <fcntl.h>
#include <mpi.h>

int main(int argc, char **argv) {
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  int seen = -1;
  MPI_File file;
  MPI_File_open(MPI_COMM_WORLD, "data", MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE, MPI_INFO_NULL, &file);
  MPI_File_write_at_all(file, rank * sizeof rank, &rank, 1, MPI_INT, MPI_STATUS_IGNORE);
  MPI_File_sync(file);
  MPI_File_read_at(file, (1 - rank) * sizeof rank, &seen, 1, MPI_INT, MPI_STATUS_IGNORE); /* <- here */
  MPI_File_close(&file);
  MPI_Finalize();
  return 0;
}
