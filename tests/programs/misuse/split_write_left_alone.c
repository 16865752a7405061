/* expect: ok ranks=2 */
/* The buffer of a split write may be read, and is free after its end. */
#include <mpi.h>

int main(int argc, char **argv) {
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  int data[3] = {1, 2, 3};
  MPI_File file;
  MPI_File_open(MPI_COMM_WORLD, "data", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file);
  MPI_File_write_at_all_begin(file, 8 * rank, data, 2, MPI_INT);
  data[2] = data[1];
  MPI_File_write_at_all_end(file, data, MPI_STATUS_IGNORE);
  data[0] = 0;
  MPI_File_close(&file);
  MPI_Finalize();
  return 0;
}
