/* expect: error ranks=2 code=buffer-too-small only=check */
/* MPI_Comm_get_attr stores a pointer to the value. */
#include <mpi.h>

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int bound, found;
  MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, &bound, &found); /* <- here */
  MPI_Finalize();
  return 0;
}
