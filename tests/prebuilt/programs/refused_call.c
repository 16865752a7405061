/* expect: refused ranks=1 saying="MPI_Open_port is not supported" */
#include <mpi.h>

int main(int argc, char** argv) {
  char port[MPI_MAX_PORT_NAME];
  MPI_Init(&argc, &argv);
  MPI_Open_port(MPI_INFO_NULL, port);
  return MPI_Finalize();
}
