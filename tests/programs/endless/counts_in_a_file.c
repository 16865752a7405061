/* expect: ok ranks=4 */
/* Between rounds the count is nowhere but in the length of a file. */
#include <mpi.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static int grow(void) {
  struct stat status;
  stat("length", &status);
  const int goes = status.st_size < 30000;
  return truncate("length", status.st_size + 1) == 0 && goes;
}

int main(int argc, char **argv) {
  int rank, size;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  if (rank == 0) fclose(fopen("length", "w"));
  for (int go = 1; go;) {
    if (rank == 0) go = grow();
    MPI_Allreduce(MPI_IN_PLACE, &go, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
  }
  MPI_Finalize();
  return 0;
}
