/* expect: refused ranks=2 saying="a second window over the memory" only=check */
/* Accesses through the second window would not reach the other ranks' copies of the shared memory. */
#include <mpi.h>

int main(int argc, char **argv) {
  int *mine;
  MPI_Win shared, second;
  MPI_Init(&argc, &argv);
  MPI_Win_allocate_shared(sizeof(int), sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &mine, &shared);
  MPI_Win_create(mine, sizeof(int), sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &second);
  MPI_Win_free(&second);
  MPI_Win_free(&shared);
  MPI_Finalize();
  return 0;
}
