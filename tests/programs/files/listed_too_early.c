/* expect: crash ranks=2 code=assertion-failed only=check */
/* Nothing makes rank 0 create its file before rank 1 lists the folder. */
#include <assert.h>
#include <dirent.h>
#include <mpi.h>
#include <stdio.h>
#include <sys/stat.h>

int main(int argc, char **argv) {
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank == 0) mkdir("parts", 0777);
  MPI_Barrier(MPI_COMM_WORLD);
  if (rank == 0) fclose(fopen("parts/0", "w"));
  if (rank == 1) {
    int names = 0;
    DIR *folder = opendir("parts");
    while (readdir(folder)) ++names;
    closedir(folder);
    assert(names == 3); /* <- here */
  }
  MPI_Finalize();
  return 0;
}
