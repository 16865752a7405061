// expect: ok ranks=2
#include <mpi.h>

#include <cassert>

static int receive(int from = MPI::ANY_SOURCE) {
  int x = 0;
  MPI::COMM_WORLD.Recv(&x, 1, MPI::INT, from, 0);
  return x;
}

int main(int argc, char** argv) {
  MPI::Init(argc, argv);
  const int rank = MPI::COMM_WORLD.Get_rank();
  if (rank == 1) MPI::COMM_WORLD.Send(&rank, 1, MPI::INT, 0, 0);
  if (rank == 0) assert(receive() == 1);
  MPI::Finalize();
}
