/* expect: crash ranks=2 code=assertion-failed only=check */
/* Nothing orders one rank's write before another's read of the same bytes, even in atomic mode (MPI 4.1, 14.6.1). */
#include <assert.h>
#include <mpi.h>
#include <unistd.h>

int main(int argc, char **argv) {
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  int value = 42, seen = 0;
  MPI_File file;
  MPI_File_open(MPI_COMM_WORLD, "race.dat", MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE, MPI_INFO_NULL, &file);
  MPI_File_set_atomicity(file, 1);
  if (rank == 0) usleep(100000); /* computes */
  if (rank == 0) MPI_File_write_at(file, 0, &value, 1, MPI_INT, MPI_STATUS_IGNORE);
  if (rank == 1) MPI_File_read_at(file, 0, &seen, 1, MPI_INT, MPI_STATUS_IGNORE);
  if (rank == 1) assert(seen == 42); /* <- here */
  MPI_File_close(&file);
  MPI_Finalize();
  return 0;
}
