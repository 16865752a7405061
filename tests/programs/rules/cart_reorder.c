/* expect: warning ranks=4 code=not-portable only=check */
/* With reorder true a rank may get another number in the new communicator (MPI 4.1, 8.5.1). */
#include <assert.h>
#include <mpi.h>

int main(int argc, char **argv) {
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  int dims[1] = {4}, periods[1] = {1}, left, right, got;
  MPI_Comm ring;
  MPI_Cart_create(MPI_COMM_WORLD, 1, dims, periods, 1, &ring);
  MPI_Cart_shift(ring, 0, 1, &left, &right);
  MPI_Sendrecv(&rank, 1, MPI_INT, right, 0, &got, 1, MPI_INT, left, 0, ring, MPI_STATUS_IGNORE);
  assert(got == (rank + 3) % 4); /* <- here */
  MPI_Comm_free(&ring);
  MPI_Finalize();
  return 0;
}
