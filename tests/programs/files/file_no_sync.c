/* expect: warning ranks=2 code=not-portable only=check */
/* In non-atomic mode another rank's write is visible only after sync, barrier, sync (MPI 4.1, 14.6.1). */
#include <assert.h>
#include <mpi.h>

int main(int argc, char **argv) {
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  int value = 42, seen = 0;
  MPI_File file;
  MPI_File_open(MPI_COMM_WORLD, "no_sync.dat", MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE, MPI_INFO_NULL, &file);
  if (rank == 0) MPI_File_write_at(file, 0, &value, 1, MPI_INT, MPI_STATUS_IGNORE);
  MPI_Barrier(MPI_COMM_WORLD);
  if (rank == 1) MPI_File_read_at(file, 0, &seen, 1, MPI_INT, MPI_STATUS_IGNORE);
  if (rank == 1) assert(seen == 42); /* <- here */
  MPI_File_close(&file);
  MPI_Finalize();
  return 0;
}
