/* expect: ok ranks=4200 only=run */
/* Ranks that take turns on one stack keep their own requests and handles, however many each has. */
#include <assert.h>
#include <mpi.h>

enum { kMost = 40 };

int main(int argc, char **argv) {
  int rank, size;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  const int next = (rank + 1) % size, previous = (rank + size - 1) % size;
  const int sends = 1 + rank % kMost, receives = 1 + previous % kMost;
  MPI_Datatype type;
  MPI_Type_contiguous(1 + rank % 3, MPI_INT, &type);

  for (int round = 0; round < 2; round++) {
    int in[kMost], out[kMost];
    MPI_Request receiving[kMost], sending[kMost];
    for (int i = 0; i < receives; i++) MPI_Irecv(in + i, 1, MPI_INT, previous, i, MPI_COMM_WORLD, receiving + i);
    for (int i = 0; i < sends; i++) {
      out[i] = rank * kMost + i + round;
      MPI_Issend(out + i, 1, MPI_INT, next, i, MPI_COMM_WORLD, sending + i);
    }
    for (int i = receives - 1; i >= 0; i--) {
      MPI_Status status;
      MPI_Wait(receiving + i, &status);
      assert(status.MPI_TAG == i && in[i] == previous * kMost + i + round);
    }
    MPI_Waitall(sends, sending, MPI_STATUSES_IGNORE);
  }

  int bytes;
  MPI_Type_size(type, &bytes);
  assert(bytes == (1 + rank % 3) * (int)sizeof(int));
  MPI_Type_free(&type);
  return MPI_Finalize();
}
