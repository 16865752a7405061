/* expect: ok ranks=2 schedules=1 */
/* The way to read what another rank wrote, outside atomic mode (MPI 4.1, 14.6.1). */
#include <assert.h>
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
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_File_sync(file);
  MPI_File_read_at(file, (1 - rank) * sizeof rank, &seen, 1, MPI_INT, MPI_STATUS_IGNORE);
  assert(seen == 1 - rank);
  MPI_File_close(&file);
  MPI_Finalize();
  return 0;
}
