/* expect: ok ranks=3 */
/* In atomic mode accesses may meet, and each is indivisible even if its view has gaps. */
#include <assert.h>
#include <fcntl.h>
#include <mpi.h>

int main(int argc, char **argv) {
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  int own[2] = {rank, rank}, seen[2];
  MPI_Datatype spaced;
  MPI_Type_create_resized(MPI_INT, 0, 2 * sizeof(int), &spaced);
  MPI_Type_commit(&spaced);
  MPI_File file;
  MPI_File_open(MPI_COMM_WORLD, "data", MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE, MPI_INFO_NULL, &file);
  MPI_File_set_view(file, 0, MPI_INT, spaced, "native", MPI_INFO_NULL);
  MPI_File_set_atomicity(file, 1);
  MPI_File_write_at(file, 0, own, 2, MPI_INT, MPI_STATUS_IGNORE);
  MPI_File_read_at(file, 0, seen, 2, MPI_INT, MPI_STATUS_IGNORE);
  assert(seen[0] == seen[1]);
  MPI_Type_free(&spaced);
  MPI_File_close(&file);
  MPI_Finalize();
  return 0;
}
