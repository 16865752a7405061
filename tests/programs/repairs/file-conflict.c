/* expect: error ranks=2 code=file-conflict only=check fix="MPI_File_sync, MPI_Barrier" */
/* Each rank reads its neighbour's record with nothing in between. */
#include <mpi.h>
int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank, size;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  MPI_File file;
  int theirs;
  MPI_File_open(MPI_COMM_WORLD, "records", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
  MPI_File_write_at(file, rank * sizeof(int), &size, 1, MPI_INT, MPI_STATUS_IGNORE);
#ifdef REPAIRED
  MPI_File_sync(file);
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_File_sync(file);
#endif
  MPI_File_read_at(file, (1 - rank) * sizeof(int), &theirs, 1, MPI_INT, MPI_STATUS_IGNORE); /* <- here */
  MPI_File_close(&file);
  MPI_Finalize();
}
