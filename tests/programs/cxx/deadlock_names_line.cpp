/* expect: deadlock ranks=2 code=wait-cycle */
#include <mpi.h>

int main() {
  MPI::Init();
  int value = 0;
  MPI::COMM_WORLD.Recv(&value, 1, MPI::INT, 1 - MPI::COMM_WORLD.Get_rank(), 0);  // <- here
  MPI::Finalize();
}
