/* expect: error ranks=2 code=buffer-too-small only=check */
#include <mpi.h>

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  char name[4];
  int length;
  MPI_Get_processor_name(name, &length); /* <- here */
  MPI_Finalize();
  return 0;
}
