/* expect: crash ranks=2 code=assertion-failed only=check */
/* The data of a matched message may still be on its way. */
#include <assert.h>
#include <mpi.h>

int main(int argc, char **argv) {
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  int x = rank, done = 0;
  MPI_Message message;
  MPI_Request request;
  if (rank == 1) MPI_Send(&x, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
  if (rank == 0) {
    MPI_Mprobe(1, 0, MPI_COMM_WORLD, &message, MPI_STATUS_IGNORE);
    MPI_Imrecv(&x, 1, MPI_INT, &message, &request);
    MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    assert(done); /* <- here */
  }
  MPI_Finalize();
  return 0;
}
