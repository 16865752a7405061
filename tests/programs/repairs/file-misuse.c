/* expect: error ranks=2 code=file-misuse fix="MPI_MODE_RDWR" */
/* The checkpoint is read back from a file that is open for writing only. */
#include <mpi.h>
int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_File file;
#ifdef REPAIRED
  int mode = MPI_MODE_RDWR;
#else
  int mode = MPI_MODE_WRONLY;
#endif
  MPI_File_open(MPI_COMM_WORLD, "checkpoint", MPI_MODE_CREATE | mode, MPI_INFO_NULL, &file);
  MPI_File_set_errhandler(file, MPI_ERRORS_ARE_FATAL);
  int again;
  MPI_File_write_at(file, rank * sizeof(int), &rank, 1, MPI_INT, MPI_STATUS_IGNORE);
  MPI_File_read_at(file, rank * sizeof(int), &again, 1, MPI_INT, MPI_STATUS_IGNORE); /* <- here */
  MPI_File_close(&file);
  MPI_Finalize();
}
