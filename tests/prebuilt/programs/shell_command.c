/* expect: ok ranks=2 only=run */
#include <mpi.h>
#include <stdlib.h>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  const int status = system("exit 3");
  MPI_Finalize();
  return WEXITSTATUS(status) != 3;
}
