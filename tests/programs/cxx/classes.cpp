/* expect: ok ranks=4 */
// Macros that programs define for themselves must not break the header.
#define MAX 100
#define ROOT 0
#include <assert.h>
#include <mpi.h>
#include <stdio.h>

static_assert(MPI::SEEK_END == MPI_SEEK_END && SEEK_END == 2);

static void addInts(const void* in, void* inout, int length, const MPI::Datatype& type) {
  assert(type == MPI::INT);
  for (int i = 0; i < length; ++i) static_cast<int*>(inout)[i] += static_cast<const int*>(in)[i];
}

static int erased = 0;
static int erase(MPI::Comm&, int, void* value, void* extra) {
  erased = *static_cast<int*>(value) + *static_cast<int*>(extra);
  return MPI::SUCCESS;
}

static int handled = 0;
static void handle(MPI::Comm& comm, int* code, ...) {
  if (comm == MPI::COMM_SELF) handled = MPI::Get_error_class(*code);
}

static void messages(int rank, int size) {
  int got = -1;
  MPI::Request requests[2] = {MPI::COMM_WORLD.Irecv(&got, 1, MPI::INT, MPI::ANY_SOURCE, 4),
                              MPI::COMM_WORLD.Isend(&rank, 1, MPI_INT, (rank + 1) % size, 4)};
  MPI::Status statuses[2];
  MPI::Request::Waitall(2, requests, statuses);
  assert(got == (rank + size - 1) % size && statuses[0].Get_source() == got);
  assert(statuses[0].Get_count(MPI::INT) == 1 && requests[0] == MPI::REQUEST_NULL);

  MPI::Op sum;
  sum.Init(addInts, true);
  MPI::COMM_WORLD.Allreduce(&rank, &got, 1, MPI::INT, sum);
  assert(got == 6);
  sum.Free();

  MPI::Datatype column = MPI::DOUBLE.Create_vector(3, 1, 2);
  column.Commit();
  assert(column.Get_size() == 24);
  column.Free();
}

static void communicators(int rank) {
  const int dims[] = {2, 2};
  const bool periods[] = {true, false};
  MPI::Cartcomm grid = MPI::COMM_WORLD.Create_cart(2, dims, periods, false);
  int source = 0, destination = 0;
  grid.Shift(0, 1, source, destination);
  assert(source == (rank + 2) % 4 && grid.Get_topology() == MPI::CART);
  MPI::Cartcomm row = grid.Sub(periods);
  int fromC = 0;
  MPI_Comm_size(row, &fromC);
  assert(fromC == 2 && row.Get_size() == 2);

  int value = 30, extra = 4;
  int key = MPI::Comm::Create_keyval(MPI::Comm::DUP_FN, erase, &extra);
  row.Set_attr(key, &value);
  MPI::Comm& clone = row.Clone();
  int* found = 0;
  assert(clone.Get_attr(key, &found) && found == &value);
  clone.Free();
  delete &clone;
  assert(erased == 34);
  row.Free();
  grid.Free();
  MPI::Comm::Free_keyval(key);
}

static void errors() {
  int caught = 0;
  MPI::COMM_SELF.Set_errhandler(MPI::ERRORS_THROW_EXCEPTIONS);
  try {
    MPI::COMM_SELF.Send(&caught, 1, MPI::INT, 5, 0);
  } catch (const MPI::Exception& error) {
    caught = error.Get_error_class();
  }
  assert(caught == MPI::ERR_RANK);

  MPI::Errhandler handler = MPI::Comm::Create_errhandler(handle);
  MPI::COMM_SELF.Set_errhandler(handler);
  handler.Free();
  MPI::COMM_SELF.Send(&caught, 1, MPI::INT, 0, -7);
  assert(handled == MPI::ERR_TAG);
}

int main(int argc, char** argv) {
  MPI::Init(argc, argv);
  messages(MPI::COMM_WORLD.Get_rank(), MPI::COMM_WORLD.Get_size());
  communicators(MPI::COMM_WORLD.Get_rank());
  errors();
  MPI::Finalize();
  assert(MPI::Is_finalized());
}
