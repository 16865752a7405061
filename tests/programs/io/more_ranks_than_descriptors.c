/* expect: ok ranks=22000 only=run */
/* Every rank has the file open at once, which is more than a process commonly may. */
#include <assert.h>
#include <mpi.h>

int main(int argc, char **argv) {
  int rank, ranks, next = -1;
  MPI_File file;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  MPI_File_open(MPI_COMM_WORLD, "ranks.bin", MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE,
                MPI_INFO_NULL, &file);
  MPI_File_set_atomicity(file, 1);
  MPI_File_write_ordered(file, &rank, 1, MPI_INT, MPI_STATUS_IGNORE);
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_File_read_at(file, (rank + 1) % ranks * sizeof(int), &next, 1, MPI_INT, MPI_STATUS_IGNORE);
  assert(next == (rank + 1) % ranks);
  MPI_File_close(&file);
  MPI_Finalize();
  return 0;
}
