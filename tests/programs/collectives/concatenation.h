/* An operation that works only on neighbouring operands in rank order, on a datatype with a gap. */
#include <assert.h>
#include <mpi.h>

typedef struct {
  int first, gap, last;
} Interval;

static MPI_Datatype interval_type(void) {
  MPI_Datatype type;
  MPI_Type_vector(2, 1, 2, MPI_INT, &type);
  MPI_Type_commit(&type);
  return type;
}

static void concatenate(void* in, void* inout, int* length, MPI_Datatype* type) {
  const Interval* left = in;
  Interval* right = inout;
  int size;
  MPI_Type_size(*type, &size);
  assert(size == 2 * sizeof(int));
  for (int i = 0; i < *length; i++) {
    assert(left[i].last + 1 == right[i].first);
    right[i].first = left[i].first;
  }
}
