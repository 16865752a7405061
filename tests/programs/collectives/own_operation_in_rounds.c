/* expect: ok ranks=45 only=run */
/* On many ranks, the program's own operation keeps the order of ranks, and runs once a round. */
#include "concatenation.h"

static int calls;

static void count_and_concatenate(void* in, void* inout, int* length, MPI_Datatype* type) {
  ++calls;
  concatenate(in, inout, length, type);
}

static void expect(Interval result, int last) {
  assert(result.first == 0 && result.gap == 7 && result.last == last);
  assert(calls <= 6);
  calls = 0;
}

int main(int argc, char** argv) {
  int rank;
  MPI_Op op;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Datatype type = interval_type();
  MPI_Op_create(count_and_concatenate, 0, &op);

  for (int size = 9; size <= 45; size += size < 18 ? 1 : 27) {
    MPI_Comm comm;
    MPI_Comm_split(MPI_COMM_WORLD, rank < size ? 0 : MPI_UNDEFINED, rank, &comm);
    if (rank >= size) continue;
    const Interval own = {rank, 0, rank}, unset = {-1, 7, -1};
    Interval result = unset;
    MPI_Allreduce(&own, &result, 1, type, op, comm);
    expect(result, size - 1);
    for (int root = 0; root < size; ++root) {
      result = unset;
      MPI_Reduce(&own, rank == root ? &result : 0, 1, type, op, root, comm);
      if (rank == root) expect(result, size - 1);
      calls = 0;
    }
    result = unset;
    MPI_Scan(&own, &result, 1, type, op, comm);
    expect(result, rank);
    result = (Interval){rank, 7, rank};
    MPI_Exscan(MPI_IN_PLACE, &result, 1, type, op, comm);
    expect(result, rank > 0 ? rank - 1 : 0);
    MPI_Allreduce(&own, &result, 0, type, op, comm);
    assert(calls == 0);
    MPI_Comm_free(&comm);
  }
  MPI_Op_free(&op);
  MPI_Type_free(&type);
  MPI_Finalize();
  return 0;
}
