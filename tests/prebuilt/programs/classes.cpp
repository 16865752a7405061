// expect: ok ranks=3
#include <mpi.h>

#include <cassert>

static void add(const void* in, void* inout, int length, const MPI::Datatype& type) {
  assert(length == 1 && type == MPI::INT);
  *static_cast<int*>(inout) += *static_cast<const int*>(in);
}

int main(int argc, char** argv) {
  MPI::Init(argc, argv);
  const int rank = MPI::COMM_WORLD.Get_rank();
  MPI::Op op;
  op.Init(add, true);
  int sum = 0;
  MPI::COMM_WORLD.Allreduce(&rank, &sum, 1, MPI::INT, op);
  assert(sum == 3);
  op.Free();
  MPI::Finalize();
}
